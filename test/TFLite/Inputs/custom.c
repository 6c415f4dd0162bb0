// Defines the custom ops of custom.tflite, and runs it.

#include "custom.h"

#include <stdio.h>
#include <string.h>

void custom_custom_my_Op(const int32_t *input, const int32_t *factors,
                         int32_t *output) {
  static const int shape[] = CUSTOM_CUSTOM_MY_OP_INPUT0_SHAPE;
  static const uint8_t options[] = CUSTOM_CUSTOM_MY_OP_OPTIONS;
  for (int i = 0; i < shape[0] * shape[1]; ++i)
    output[i] = input[i] * factors[i % shape[1]] + options[0];
}

void custom_custom_MY_OP_2(const int32_t *input, int32_t *total,
                           int32_t *output) {
  *output = *total;
  *total += input[0];
}

static uint8_t arena[CUSTOM_SIZE] __attribute__((aligned(CUSTOM_ALIGNMENT)));

static void call(void) {
  CUSTOM_INPUT0_TYPE values[] = {1, 2, 3, 4, 5, 6};
  memcpy(arena + CUSTOM_INPUT0_OFFSET, values, CUSTOM_INPUT0_SIZE);
  custom_invoke(arena);
  memcpy(values, arena + CUSTOM_OUTPUT0_OFFSET, CUSTOM_OUTPUT0_SIZE);
  for (int i = 0; i < 6; ++i)
    printf("%d%c", (int)values[i], i < 5 ? ' ' : '\n');
}

int main(void) {
  memset(arena, 0xa5, sizeof arena);
  custom_reset(arena);
  call();
  call();
  custom_reset(arena);
  call();
}
