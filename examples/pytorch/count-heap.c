// Counts the calls of malloc. Link with --wrap=malloc.
#include <stddef.h>

size_t heap_calls, heap_bytes;

void *__real_malloc(size_t size);

void *__wrap_malloc(size_t size) {
  ++heap_calls;
  heap_bytes += size;
  return __real_malloc(size);
}
