#include "meter_fixture.h"

int main(void) {
  for (size_t wanted = 0; wanted < 5000; wanted += 37) {
    struct ring *ring = history_open(wanted);
    for (size_t i = 0; i < 2 * ring->capacity; i++) ring_push(ring, i < ring->capacity ? 1 : 7);
    if (ring_mean(ring) != 7) return claim(0);
  }
  return 0;
}
