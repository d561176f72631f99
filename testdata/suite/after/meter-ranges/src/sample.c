#include "meter.h"

struct sample sample_make(int raw, int late) {
  struct sample sample = {0, (uint8_t)clamp(raw, 0, 255)};
  if (raw != sample.value) sample.flags |= SAMPLE_CLIPPED;
  if (late) sample.flags |= SAMPLE_LATE;
  return sample;
}
