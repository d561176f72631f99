#include "meter.h"
#include <stdlib.h>
#include <string.h>

enum { DONE = 0, FAILED = -1, BUSY = -2 };

static int by_name(const void *name, const void *entry) {
  return fold_compare(name, ((const struct command *)entry)->name);
}

static int step(char *line) {
  char *argument = line + strcspn(line, " ");
  if (*argument) *argument++ = '\0';
  if (strlen(argument) >= NAME_SIZE) return FAILED;
  const struct command *command = bsearch(line, commands, command_count, sizeof *command, by_name);
  return command ? command->run(argument) : FAILED;
}

/* Returns the bytes used. The serial driver offers the rest again on its next tick. */
size_t session_feed(char *input, int *failures) {
  size_t size = strlen(input);
  for (char *line = strtok(input, ";"); line; line = strtok(NULL, ";")) {
    int status = step(line);
    if (status == BUSY) return (size_t)(line - input);
    if (status != DONE) ++*failures;
  }
  return size;
}
