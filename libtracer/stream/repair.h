/* Repair: makes a lane's times non-decreasing and its phases well nested. */
#ifndef TR_STREAM_REPAIR_H
#define TR_STREAM_REPAIR_H

#include "stream/source.h"

typedef struct {
    const tr_trace *trace;
    const tr_lane_state *start;
    uint64_t earliest_ns; /* an earlier event is moved here */

    /* What is left open ends at this time, or with the last event if that is later. */
    uint64_t end_ns;

    /* Of a segment that is not its lane's last: how the next one starts, at `end_ns`. Whatever
     * damage has done, this one is made to end that way. It must outlast the cursor. */
    const tr_lane_state *sequel;

    /* Gets `unclosed` and `stray_ends`, and in `end_ns` the time of the last event. */
    tr_run *counts;
} tr_repair_plan;

/* The events of `raw`, with a mark at each repair. Owns `raw`, which is NULL after a failure. */
tr_cursor *tr_repair(tr_cursor *raw, const tr_repair_plan *plan);

#endif
