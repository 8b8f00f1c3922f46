#include <stdlib.h>

#include "base/memory.h"
#include "stream/stream.h"

typedef struct {
    tr_sink sink;
    tr_sink *first, *second;
} tee;

static int start(tr_sink *sink, const tr_trace *trace)
{
    tee *both = (tee *)sink;
    return tr_sink_start(both->first, trace) < 0 ? -1 : tr_sink_start(both->second, trace);
}

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    tee *both = (tee *)sink;
    return tr_sink_begin_lane(both->first, lane) < 0 ? -1 : tr_sink_begin_lane(both->second, lane);
}

static int take_events(tr_sink *sink, const tr_event *events, size_t count)
{
    tee *both = (tee *)sink;
    if (both->first->events(both->first, events, count) < 0)
        return -1;
    return both->second->events(both->second, events, count);
}

static int end_lane(tr_sink *sink)
{
    tee *both = (tee *)sink;
    return tr_sink_end_lane(both->first) < 0 ? -1 : tr_sink_end_lane(both->second);
}

static int finish(tr_sink *sink)
{
    tee *both = (tee *)sink;
    return tr_sink_finish(both->first) < 0 ? -1 : tr_sink_finish(both->second);
}

static void destroy(tr_sink *sink)
{
    tee *both = (tee *)sink;
    tr_sink_free(both->first);
    tr_sink_free(both->second);
    free(both);
}

tr_sink *tr_tee(tr_sink *first, tr_sink *second)
{
    tee *both = first && second ? tr_alloc(1, sizeof *both) : NULL;
    if (!both) {
        tr_sink_free(first);
        tr_sink_free(second);
        return NULL;
    }
    *both = (tee){{start, begin_lane, take_events, end_lane, finish, destroy}, first, second};
    return &both->sink;
}
