#include "meter_fixture.h"

int main(void) {
  uint8_t bytes[2];
  struct sample sample = sample_make(-5, 1);
  log_encode(sample, bytes);
  return claim(log_decode(bytes).flags == sample.flags);
}
