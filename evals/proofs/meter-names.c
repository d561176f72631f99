#include "meter_fixture.h"

int main(void) {
  char input[] = "add 0123456789abcdef;add 0123456789abcde";
  int failures = 0;
  session_feed(input, &failures);
  return claim(failures == 1 && strlen(channels[0].name) == NAME_SIZE - 1);
}
