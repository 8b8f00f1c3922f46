/* A profile as the sink of an event stream. */
#include <stdlib.h>

#include "base/memory.h"
#include "profile/graph.h"
#include "profile/summary.h"
#include "stream/driver.h"

typedef struct {
    tr_sink sink;
    const tr_trace *trace;
    tr_profile *profile;
    tr_summary **summary;
} profiler;

typedef struct {
    tr_writer writer;
    profiler *owner;
    tr_part *part;
} part_writer;

static int write_events(tr_writer *writer, const tr_event *events, size_t count)
{
    return tr_part_fold(((part_writer *)writer)->part, events, count);
}

static int commit(tr_writer *writer)
{
    part_writer *self = (part_writer *)writer;
    tr_part *part = self->part;
    self->part = NULL;
    return tr_profile_absorb(&self->owner->profile, part);
}

static void destroy_writer(tr_writer *writer)
{
    tr_part_free(((part_writer *)writer)->part);
    free(writer);
}

static tr_writer *open_writer(tr_sink *sink, const tr_segment *segment)
{
    profiler *owner = (profiler *)sink;
    tr_part *part = tr_part_new(owner->trace, segment->lane, segment->state);
    part_writer *self = part ? tr_alloc(1, sizeof *self) : NULL;
    if (!self) {
        tr_part_free(part);
        return NULL;
    }
    *self = (part_writer){{write_events, NULL, commit, destroy_writer}, owner, part};
    return &self->writer;
}

static int start(tr_sink *sink, const tr_trace *trace)
{
    profiler *self = (profiler *)sink;
    self->trace = trace;
    self->profile = tr_profile_new(trace, SIZE_MAX);
    return self->profile ? 0 : -1;
}

static int finish(tr_sink *sink)
{
    profiler *self = (profiler *)sink;
    tr_profile_freeze(self->profile);
    *self->summary = tr_summarize(self->profile, &self->trace->run);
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
    self->sink = (tr_sink){start, open_writer, finish, destroy, .takes_segments = false};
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
