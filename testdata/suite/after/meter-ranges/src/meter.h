#ifndef METER_H
#define METER_H
#include <stddef.h>
#include <stdint.h>

#define NAME_SIZE 16
#define CHANNELS 4

enum { SAMPLE_ESTIMATED = 0x01, SAMPLE_CLIPPED = 0x02, SAMPLE_MANUAL = 0x04, SAMPLE_LATE = 0x08 };

struct sample { uint8_t flags; uint8_t value; };
struct ring { int *slots; size_t capacity, written; };
struct channel { char name[NAME_SIZE]; char unit[NAME_SIZE]; int low, high; };
struct command { const char *name; int (*run)(char *argument); };

extern struct channel channels[CHANNELS];
extern const struct command commands[];
extern const size_t command_count;

struct channel *channel_find(const char *name);
int channel_add(const char *name);
int parse_range(char *text, int *low, int *high);
int fold_compare(const char *a, const char *b);
size_t session_feed(char *input, int *failures);
struct sample sample_make(int raw, int late);
void log_encode(struct sample sample, uint8_t out[2]);
struct sample log_decode(const uint8_t in[2]);
struct ring *history_open(size_t wanted);
void ring_push(struct ring *ring, int value);
int ring_mean(const struct ring *ring);
int report_mean(const struct ring *ring, char *out, size_t size);
void *allocate(size_t count, size_t size);
int clamp(int value, int low, int high);
uint8_t checksum(const uint8_t *bytes, size_t size);
int hex_digit(char c);
#endif
