#include "meter.h"
#include <stdio.h>
#include <string.h>

/* The exit status of a proof. */
static int claim(int holds) {
  if (!holds) fputs("disproved\n", stderr);
  return !holds;
}
