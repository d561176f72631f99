#include "meter.h"
#include <stdio.h>

struct ring *history_open(size_t wanted) {
  struct ring *ring = allocate(1, sizeof *ring);
  if (!ring) return NULL;
  for (ring->capacity = 8; ring->capacity < wanted && ring->capacity < 4096;) ring->capacity += ring->capacity;
  ring->slots = allocate(ring->capacity, sizeof *ring->slots);
  if (!ring->slots) return NULL;
  return ring;
}
