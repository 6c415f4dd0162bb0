// Feeds a streaming model one frame of features at a time, and prints the bytes
// of its output. Noise stands in for the microphone.

#include "../../kws/platform.h"
#include "wake_word.h"

enum { NumStreams = 2, NumFrames = 40 };

static _Alignas(WAKE_WORD_ALIGNMENT) uint8_t arena[WAKE_WORD_SIZE];

static void listen(uint8_t *features) {
  static uint32_t noise = 1;
  for (int i = 0; i < WAKE_WORD_INPUT0_SIZE; ++i) {
    noise = noise * 1664525 + 1013904223;
    features[i] = (uint8_t)(noise >> 24);
  }
}

static void printScores(const uint8_t *scores) {
  static const char digits[] = "0123456789abcdef";
  print(" ");
  for (int i = 0; i < WAKE_WORD_OUTPUT0_SIZE; ++i)
    print((char[]){digits[scores[i] / 16], digits[scores[i] % 16], 0});
}

int main(void) {
  for (int stream = 0; stream < NumStreams; ++stream) {
    wake_word_reset(arena);
    print("scores:");
    for (int frame = 0; frame < NumFrames; ++frame) {
      listen(arena + WAKE_WORD_INPUT0_OFFSET);
      wake_word_invoke(arena);
      printScores(arena + WAKE_WORD_OUTPUT0_OFFSET);
    }
    print("\n");
  }
  return 0;
}
