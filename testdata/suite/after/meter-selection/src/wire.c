#include <stdint.h>

uint32_t read_u32(const uint8_t *bytes) {
  uint32_t value = 0;
  for (int i = 0; i < 4; i++) value = value << 8 | bytes[i];
  return value;
}

int parity(uint8_t byte) {
  byte ^= byte >> 4;
  byte ^= byte >> 2;
  byte ^= byte >> 1;
  return byte & 1;
}
