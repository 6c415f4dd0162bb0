// Prints what the header of names.tflite says.

#include "names.h"

// It may be included twice.
#include "names.h"

#include <stdio.h>

int main(void) {
  static const char name[] = NAMES_INPUT0_NAME;
  static const int shape[NAMES_INPUT0_RANK] = NAMES_INPUT0_SHAPE;
  for (size_t i = 0; i + 1 < sizeof name; ++i)
    printf(name[i] >= ' ' && name[i] <= '~' ? "%c" : "(%x)", name[i] & 0xff);
  printf("\n%s: %s %dx%d, %g %d\n", NAMES_INPUT0_KEY, NAMES_INPUT0_TYPE_NAME,
         shape[0], shape[1], NAMES_INPUT0_SCALE, -NAMES_INPUT0_ZERO_POINT);
  printf("%s %s %s\n", NAMES_SIGNATURE, NAMES_INVOKE_A_B_SIGNATURE,
         NAMES_INVOKE_A_B_2_SIGNATURE);
  return sizeof(NAMES_INVOKE_A_B_2_OUTPUT0_TYPE) != sizeof(float);
}
