// Calls a model under QEMU, and reports what each call costs. emulator.py
// describes the words that pass through standard input and output, and defines
// MEMORY_SIZE, NUM_STEPS, DECLARATIONS, RESET and INVOKE.

#include <stdint.h>

extern uint32_t stackBottom[], stackTop[];
DECLARATIONS

// With `-icount`, this counter of the board advances with the instructions.
#define TICKS (*(volatile uint32_t *)0x59302018)
#define UNUSED_STACK 0xDEADBEEF

enum { Open = 1, Write = 5, Read = 6, Exit = 0x20 };

_Alignas(4096) static char memory[MEMORY_SIZE];
static uint32_t stepTicks[NUM_STEPS + 1], stepCalls[NUM_STEPS + 1];
static uint32_t step = NUM_STEPS, stepStart;

static uint32_t callHost(uint32_t request, uint32_t a, uint32_t b, uint32_t c) {
  uint32_t arguments[] = {a, b, c};
  register uint32_t r0 __asm__("r0") = request;
  register uint32_t *r1 __asm__("r1") = arguments;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

static void stop(uint32_t status) { callHost(Exit, 0x20026, status, 0); }

static void transfer(uint32_t request, void *data, uint32_t size) {
  uint32_t file = callHost(Open, (uint32_t)":tt", request == Read ? 0 : 4, 3);
  for (uint32_t end = (uint32_t)data + size; size;)
    size = callHost(request, file, end - size, size);
}

static uint32_t receive(void) {
  uint32_t word = 0;
  transfer(Read, &word, 4);
  return word;
}

static void send(uint32_t word) { transfer(Write, &word, 4); }

// arena-instrument calls this.
__attribute__((noipa)) void arena_step(uint32_t next) {
  stepTicks[step] += TICKS - stepStart;
  ++stepCalls[step = next];
  stepStart = TICKS;
}

static void calibrate(void) {
  uint32_t left = 500000, before = TICKS;
  __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b"
                   : "+l"(left)::"cc");
  send(TICKS - before);
  for (int i = 0; i <= 1000; ++i) {
    if (i == 1)
      stepTicks[NUM_STEPS] = 0;
    arena_step(NUM_STEPS);
  }
  send(stepTicks[NUM_STEPS]);
}

__attribute__((noinline)) static void measureCall(void) {
  volatile uint32_t *top, *word;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (word = stackBottom; word != top; ++word)
    *word = UNUSED_STACK;
  for (int i = 0; i <= NUM_STEPS; ++i)
    stepTicks[i] = stepCalls[i] = 0;

  step = NUM_STEPS;
  uint32_t before = TICKS;
  INVOKE;
  uint32_t ticks = TICKS - before;
  if (NUM_STEPS)
    arena_step(NUM_STEPS);

  for (word = stackBottom; word != top && *word == UNUSED_STACK;)
    ++word;
  send(ticks);
  send((uint32_t)(top - word) * 4);
  transfer(Write, stepTicks, NUM_STEPS * 4);
  transfer(Write, stepCalls, NUM_STEPS * 4);
  transfer(Write, memory, MEMORY_SIZE);
}

void start(void) {
  volatile uint32_t *configuration = (volatile uint32_t *)0xE000ED14;
  *(volatile uint32_t *)0xE000ED88 |= 0xF << 20; // The FPU and Helium.
  *configuration |= 1 << 19;                     // Low-overhead loops.
#ifndef __ARM_FEATURE_UNALIGNED
  *configuration |= 1 << 3; // A fault on unaligned access.
#endif
  __asm__ volatile("dsb; isb" ::: "memory");

  calibrate();
  RESET;
  for (uint32_t calls = receive(); calls; --calls) {
    for (uint32_t inputs = receive(); inputs; --inputs) {
      char *place = memory + receive();
      transfer(Read, place, receive());
    }
    measureCall();
  }
  stop(0);
}

static void fault(void) {
  static const char message[] = "error: the emulated processor faulted\n";
  callHost(Write, callHost(Open, (uint32_t)":tt", 8, 3), (uint32_t)message,
           sizeof message - 1);
  stop(1);
}

__attribute__((section(".vectors"), used)) static const struct {
  void *stack;
  void (*handlers[3])(void);
} vectors = {stackTop, {start, fault, fault}};
