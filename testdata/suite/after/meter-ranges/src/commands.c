#include "meter.h"
#include <string.h>

static struct channel *selected = channels;

static int add(char *name) { return channel_add(name); }

static int range(char *text) { return parse_range(text, &selected->low, &selected->high); }

static int setup(char *argument) {
  (void)argument;
  memset(channels, 0, sizeof channels);
  selected = channels;
  return 0;
}

static int use(char *name) {
  struct channel *channel = channel_find(name);
  if (!channel) return -1;
  selected = channel;
  return 0;
}

const struct command commands[] = {
  {"add", add},
  {"range", range},
  {"setup", setup},
  {"use", use},
};
const size_t command_count = sizeof commands / sizeof *commands;
