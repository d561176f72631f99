#include "meter_fixture.h"

int main(void) {
  for (size_t i = 0; i < command_count; i++) {
    char input[32];
    int failures = 0;
    snprintf(input, sizeof input, "%s 1:2", commands[i].name);
    if (!strcmp(commands[i].name, "use")) channel_add("1:2");
    session_feed(input, &failures);
    if (failures) return claim(0);
  }
  return 0;
}
