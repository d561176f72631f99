#include <stdint.h>

uint32_t read_u32(const uint8_t *bytes) {
  uint32_t value = 0;
  value |= (uint32_t)bytes[0] << 24;
  value |= (uint32_t)bytes[1] << 16;
  value |= (uint32_t)bytes[2] << 8;
  value |= (uint32_t)bytes[3];
  return value;
}

int parity(uint8_t byte) {
  int ones = 0;
  for (int bit = 0; bit < 8; bit++) {
    if (byte & (1 << bit)) {
      ones++;
    }
  }
  return ones % 2;
}
