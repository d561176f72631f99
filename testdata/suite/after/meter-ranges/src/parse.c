#include "meter.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int parse_range(char *text, int *low, int *high) {
  char *first = strtok(text, ":");
  char *second = first ? strtok(NULL, ":") : NULL;
  if (!second) return -1;
  int from = atoi(first), to = atoi(second);
  if (from > to) return -1;
  *low = from;
  *high = to;
  return 0;
}

int fold_compare(const char *a, const char *b) {
  while (*a && toupper((unsigned char)*a) == toupper((unsigned char)*b)) a++, b++;
  return toupper((unsigned char)*a) - toupper((unsigned char)*b);
}
