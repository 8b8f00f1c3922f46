/* A stretch of time, and what a lane cannot know by itself when it is cut to that: how much of the
 * collector's pauses fell inside, and whether another lane set a gauge after it did. */
#ifndef TR_STREAM_WINDOW_H
#define TR_STREAM_WINDOW_H

#include "stream/source.h"

typedef struct {
    const tr_trace *trace;
    uint64_t from_ns, until_ns; /* both are inside */
    uint32_t gc_metric;         /* or TR_NONE */
    bool has_gauges;
    struct tr_window_process *processes;
    tr_arena arena;
} tr_window;

int tr_window_init(tr_window *window, const tr_trace *trace, uint64_t from_ns, uint64_t until_ns);
void tr_window_free(tr_window *window);

/* Before any lane is cut, each for which the first is true must be given to the second: as a
 * repaired cursor from a seek point before the window, and the state there. */
bool tr_window_needs(const tr_window *window, uint32_t lane);
int tr_window_survey(tr_window *window, uint32_t lane, tr_cursor *cursor, tr_lane_state *state);

/* The pauses of the lane's process, from the window's start to a time inside it. */
uint64_t tr_window_paused(const tr_window *window, uint32_t lane, uint64_t ns);

/* Whether the gauge has, as the window starts, the value that this lane gave it. */
bool tr_window_has_gauge_from(const tr_window *window, uint32_t lane, uint32_t gauge);

/* How many of these events come before that time. */
size_t tr_count_before(const tr_event *events, size_t count, uint64_t ns);

#endif
