#include "meter.h"

void ring_push(struct ring *ring, int value) {
  ring->slots[ring->written++ % ring->capacity] = value;
}

int ring_mean(const struct ring *ring) {
  size_t count = ring->written < ring->capacity ? ring->written : ring->capacity;
  long long total = 0;
  for (size_t i = 0; i < count; i++) total += ring->slots[i];
  long long half = (long long)count / 2;
  return (int)((total < 0 ? total - half : total + half) / (long long)count);
}
