#include "meter.h"
#include <string.h>

#define FORMAT 2

void log_encode(struct sample sample, uint8_t out[2]) {
  memcpy(out, &sample, 2);
  out[0] |= FORMAT << 4;
}

struct sample log_decode(const uint8_t in[2]) {
  if (in[0] >> 4 != FORMAT) return (struct sample){0, 0};
  return (struct sample){in[0] & 15, in[1]};
}
