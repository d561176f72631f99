#include "meter_fixture.h"

int main(void) {
  char input[] = "use nothing;add gas";
  int failures = 0;
  session_feed(input, &failures);
  return claim(failures == 1 && channel_find("gas"));
}
