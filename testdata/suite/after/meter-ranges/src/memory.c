#include "meter.h"
#include <stdlib.h>

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) abort();
  return memory;
}
