/* What `vector.print` calls, and a `main` for the programs that use it. */

#include <stdio.h>

void printI64(long long x) { printf("%lld", x); }
void printF32(float x) { printf("%g", x); }
void printOpen(void) { printf("("); }
void printClose(void) { printf(")"); }
void printComma(void) { printf(", "); }
void printNewline(void) { printf("\n"); }

void test(void);

int main(void) { test(); }
