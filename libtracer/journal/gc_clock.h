/* How much of the time a collector's pause was under way. Reading never waits. */
#ifndef TR_JOURNAL_GC_CLOCK_H
#define TR_JOURNAL_GC_CLOCK_H

#include <stdbool.h>

#include "journal/format.h"

/* Says that the first pause began, or that the last one ended. One thread at a time may. */
void tr_gc_clock_switch(tr_header *header, bool pausing, uint64_t now);

bool tr_gc_clock_is_pausing(const tr_header *header);
uint64_t tr_gc_clock_total(const tr_header *header, uint64_t now);

/* The share of the last `seconds`, or with 0 of the whole run. */
double tr_gc_clock_overhead(const tr_header *header, uint64_t now, double seconds);

/* A time, and the collector's total as it was then. */
typedef struct {
    uint64_t ns, gc_ns;
} tr_moment;

/* How far the open phases of a running program are counted. An end may have been timed and not yet
 * stored, so figures that count up to now can be lower at the next look. Those that must never fall
 * stop a little before the process's last sign of life. */
typedef enum { TR_UP_TO_NOW, TR_NEVER_FALLING } tr_horizon;

tr_moment tr_gc_clock_horizon(const tr_header *header, tr_horizon horizon, uint64_t now);

#endif
