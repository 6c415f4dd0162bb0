//===- main.c - Runs the program, and prints each element of its output ---===//

#include "simulator.h"

#include <stdio.h>

enum { Width = 400, Inputs = 8 * Width, Outputs = Width + Inputs };

void _mlir_ciface_filter(Row *input, Row *output);

int main(void) {
  static int32_t input[Inputs], output[Outputs];
  for (int i = 0; i < Inputs; ++i)
    input[i] = i % 23 - 7;
  _mlir_ciface_filter(&(Row){input, input, 0, Inputs, 1},
                      &(Row){output, output, 0, Outputs, 1});
  for (int i = 0; i < Outputs; ++i)
    printf("%d\n", output[i]);
  return 0;
}
