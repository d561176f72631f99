#include "meter.h"

void ring_push(struct ring *ring, int value) {
  ring->slots[ring->written++ % ring->capacity] = value;
}

int ring_mean(const struct ring *ring) {
  size_t count = ring->written < ring->capacity ? ring->written : ring->capacity;
  if (count == 0) return 0;
  long long total = 0;
  for (size_t i = 0; i < count; i++) total += ring->slots[i];
  return (int)(total / (long long)count);
}
