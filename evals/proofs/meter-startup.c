#include "meter_fixture.h"

int main(void) {
  return claim(history_open(0)->capacity == 8 && history_open(16)->capacity == 16 &&
               history_open(17)->capacity == 32 && history_open(SIZE_MAX)->capacity == 4096);
}
