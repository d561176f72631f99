#include "meter.h"

int clamp(int value, int low, int high) {
  if (value < low) {
    return low;
  }
  if (value > high) {
    return high;
  }
  return value;
}

uint8_t checksum(const uint8_t *bytes, size_t size) {
  unsigned total = 0;
  size_t i;
  for (i = 0; i < size; i++) {
    total = (total + bytes[i]) % 256;
  }
  return (uint8_t)((256 - total) % 256);
}

int hex_digit(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  if (c >= 'A' && c <= 'F') return c - 'A' + 10;
  return -1;
}
