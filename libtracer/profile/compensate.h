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

/* Whether most of a phase's time is that cost, and skipping the phase would do away with it. */
bool tr_row_is_mostly_probes(const tr_summary *summary, const tr_row *row);

/* Subtracts that cost from every row and node, and the busiest thread's from the run's duration,
 * never going below zero. A second call does nothing. Fails only for want of memory, with nothing
 * changed. */
int tr_summary_compensate(tr_summary *summary);

#endif
