#include "meter.h"
#include <stdio.h>
#include <string.h>

struct channel channels[CHANNELS];

struct channel *channel_find(const char *name) {
  for (int i = 0; i < CHANNELS; i++)
    if (strcmp(channels[i].name, name) == 0) return &channels[i];
  return NULL;
}

int channel_add(const char *name) {
  struct channel *vacant = channel_find("");
  if (!vacant || channel_find(name)) return -1;
  snprintf(vacant->name, sizeof vacant->name, "%s", name);
  return 0;
}
