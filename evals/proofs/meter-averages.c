#include "meter_fixture.h"

int main(void) {
  char empty[16], mean[16];
  struct ring *ring = history_open(8);
  report_mean(ring, empty, sizeof empty);
  ring_push(ring, -1);
  ring_push(ring, -2);
  report_mean(ring, mean, sizeof mean);
  return claim(!strcmp(empty, "-") && !strcmp(mean, "-2"));
}
