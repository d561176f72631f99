#include "meter_fixture.h"

int main(void) {
  char input[] = "range 1:2;add gas;range 3:4";
  int failures = 0;
  size_t used = session_feed(input, &failures);
  return claim(used == sizeof input - 1 && failures == 1 && channels[0].high == 4);
}
