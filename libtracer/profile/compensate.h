/* Taking the cost of recording out of the recorded times. */
#ifndef TR_PROFILE_COMPENSATE_H
#define TR_PROFILE_COMPENSATE_H

#include "profile/summary.h"

/* How much of a row's total and self time is the recording of it and of what ran inside it. */
typedef struct {
    uint64_t total_ns, self_ns;
} tr_probe_cost;

/* By run.pair_ps and run.inner_ps, so it may exceed the time itself. It is zero for samples, for
 * collector pauses, and once the summary is compensated. */
tr_probe_cost tr_row_probe_cost(const tr_summary *summary, const tr_row *row);

/* The longest slice of a phase that has so many says nothing about it: the thread may have been
 * descheduled. This gives that slice's time, or 0. */
enum { TR_FREQUENT_SLICES = 1000 };
uint64_t tr_row_stall_ns(const tr_row *row);

/* Whether most of a phase's time is that cost, and skipping the phase would do away with it. */
bool tr_row_is_mostly_probes(const tr_summary *summary, const tr_row *row);

/* Of one thread. Threads pay for their slices side by side, so the run is taken to have waited for
 * this many. The longest thread would be no guide: it may have done nothing but wait. */
uint64_t tr_summary_most_slices(const tr_summary *summary);

/* Subtracts that cost from every row and node, and from the run's duration, never going below zero.
 * A second call does nothing. Fails only for want of memory, with nothing changed. */
int tr_summary_compensate(tr_summary *summary);

#endif
