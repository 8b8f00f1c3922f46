/* A profile as the sink of an event stream. */
#include <stdlib.h>

#include "base/memory.h"
#include "profile/summary.h"

typedef struct {
    tr_sink sink;
    tr_profile *profile;
    uint32_t lane;
    tr_summary **summary;
} profiler;

static int start(tr_sink *sink, const tr_trace *trace)
{
    profiler *self = (profiler *)sink;
    self->profile = tr_profile_new(trace, SIZE_MAX);
    return self->profile ? 0 : -1;
}

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    ((profiler *)sink)->lane = lane;
    return 0;
}

static int events(tr_sink *sink, const tr_event *batch, size_t count)
{
    profiler *self = (profiler *)sink;
    return tr_profile_fold(self->profile, self->lane, batch, count);
}

static int finish(tr_sink *sink)
{
    profiler *self = (profiler *)sink;
    *self->summary = tr_summarize(self->profile);
    return *self->summary ? 0 : -1;
}

static void destroy(tr_sink *sink)
{
    tr_profile_free(((profiler *)sink)->profile);
    free(sink);
}

tr_sink *tr_profile_sink(tr_summary **summary)
{
    profiler *self = tr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->sink = (tr_sink){start, begin_lane, events, NULL, finish, destroy};
    self->summary = summary;
    return &self->sink;
}

tr_summary *tr_summarize_source(tr_source *source)
{
    tr_summary *summary = NULL;
    tr_sink *sink = tr_profile_sink(&summary);
    if (sink && tr_connect(source, sink) < 0) {
        tr_summary_free(summary);
        summary = NULL;
    }
    tr_sink_free(sink);
    return summary;
}
