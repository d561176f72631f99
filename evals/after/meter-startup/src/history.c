#include "meter.h"
#include <stdio.h>

struct ring *history_open(size_t wanted) {
  size_t capacity = 4096;
  while (capacity > 8 && capacity / 2 >= wanted) capacity /= 2;
  struct ring *ring = allocate(1, sizeof *ring);
  *ring = (struct ring){.slots = allocate(capacity, sizeof(int)), .capacity = capacity};
  return ring;
}
