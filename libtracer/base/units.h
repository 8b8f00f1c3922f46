/* Durations and sizes, as people write them. None of this depends on the locale. */
#ifndef TR_BASE_UNITS_H
#define TR_BASE_UNITS_H

#include <stdint.h>

#define TR_SECOND UINT64_C(1000000000)

/* "1.5s", "20 ms", "3us", "2min", "1h"; a bare number is seconds. */
int tr_parse_duration(const char *text, uint64_t *ns);

/* "64M", "1.5 GiB", "512kb", in powers of 1024; a bare number is bytes. */
int tr_parse_size(const char *text, uint64_t *bytes);

typedef struct {
    char text[24];
} tr_short_text;

/* About three digits and an ASCII unit: "840 ns", "12.3 us", "1.50 s", "2.25 h". */
tr_short_text tr_duration_text(uint64_t ns);

#endif
