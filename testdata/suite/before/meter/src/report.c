#include "meter.h"
#include <stdio.h>

int report_mean(const struct ring *ring, char *out, size_t size) {
  return ring->written ? snprintf(out, size, "%d", ring_mean(ring)) : snprintf(out, size, "-");
}
