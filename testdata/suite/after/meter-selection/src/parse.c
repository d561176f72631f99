#include "meter.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int parse_range(char *text, int *low, int *high) {
  char *colon = strchr(text, ':');
  if (!colon) return -1;
  *low = atoi(text);
  *high = atoi(colon + 1);
  return 0;
}

int fold_compare(const char *a, const char *b) {
  while (*a && toupper((unsigned char)*a) == toupper((unsigned char)*b)) a++, b++;
  return toupper((unsigned char)*a) - toupper((unsigned char)*b);
}
