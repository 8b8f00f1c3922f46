/* The two stages that tr_connect puts between a source and a sink. Neither owns `next`. */
#ifndef TR_STREAM_FILTERS_H
#define TR_STREAM_FILTERS_H

#include "stream/stream.h"

/* Makes times non-decreasing and phases well nested, and counts its repairs in the trace. */
typedef struct {
    tr_sink sink;
    tr_sink *next;
    tr_trace *trace;
    uint32_t lane;
    uint64_t earliest_ns, last_ns;
    uint32_t *open; /* the lane's open phases, outermost first */
    size_t depth, open_capacity;
    uint32_t *instances; /* of each phase among open[0..counted), to spot a stray end at once */
    size_t counted, instances_capacity;
} tr_repair;

tr_repair tr_repair_of(tr_sink *next, tr_trace *trace, uint64_t earliest_ns);

/* Keeps a stretch of time. Phases that reach over its edges are cut there. */
typedef struct {
    tr_sink sink;
    tr_sink *next;
    uint64_t from_ns, until_ns;
    uint32_t lane;
    enum { TR_BEFORE, TR_INSIDE, TR_AFTER } place;
    bool lane_begun;
    tr_event *open; /* the begins of the lane's open phases, outermost first */
    size_t depth, open_capacity;
    tr_event *gauges; /* by metric, the last value set before the window */
    size_t gauges_capacity;
} tr_window;

tr_window tr_window_of(tr_sink *next, uint64_t from_ns, uint64_t until_ns);

#endif
