#include "meter_fixture.h"

int main(void) {
  char input[] = "range 1:5;add gas";
  int failures = 0;
  session_feed(input, &failures);
  return claim(channel_find("gas") != NULL);
}
