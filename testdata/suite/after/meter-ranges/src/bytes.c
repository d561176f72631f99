#include "meter.h"

int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

uint8_t checksum(const uint8_t *bytes, size_t size) {
  uint8_t total = 0;
  while (size--) total -= *bytes++;
  return total;
}

int hex_digit(char c) {
  unsigned digit = (unsigned)(c - '0');
  unsigned letter = (unsigned)((c | 0x20) - 'a');
  return digit < 10 ? (int)digit : letter < 6 ? (int)letter + 10 : -1;
}
