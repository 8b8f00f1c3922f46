#include "stream/stream.h"

#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "stream/filters.h"

int tr_sink_start(tr_sink *sink, const tr_trace *trace)
{
    return sink->start ? sink->start(sink, trace) : 0;
}

int tr_sink_begin_lane(tr_sink *sink, uint32_t lane)
{
    return sink->begin_lane ? sink->begin_lane(sink, lane) : 0;
}

int tr_sink_end_lane(tr_sink *sink)
{
    return sink->end_lane ? sink->end_lane(sink) : 0;
}

int tr_sink_finish(tr_sink *sink)
{
    return sink->finish ? sink->finish(sink) : 0;
}

void tr_sink_free(tr_sink *sink)
{
    int saved = errno;
    if (sink && sink->destroy)
        sink->destroy(sink);
    errno = saved;
}

void tr_source_free(tr_source *source)
{
    if (!source)
        return;
    int saved = errno;
    tr_arena definitions = source->trace.arena;
    source->destroy(source);
    tr_arena_free(&definitions);
    errno = saved;
}

/* Moves a stretch of time inside the window. */
static void clip(uint64_t *start, uint64_t *end, uint64_t from, uint64_t until)
{
    *start = TR_MIN(TR_MAX(*start, from), until);
    *end = TR_MAX(TR_MIN(*end, until), *start);
}

static void clip_trace(tr_trace *trace, uint64_t from, uint64_t until)
{
    clip(&trace->run.start_ns, &trace->run.end_ns, from, until);
    for (uint32_t id = 0; id < trace->processes.count; id++)
        clip(&tr_process(trace, id)->start_ns, &tr_process(trace, id)->end_ns, from, until);
}

int tr_connect(tr_source *source, tr_sink *sink)
{
    tr_trace *trace = &source->trace;
    uint64_t from = source->from_ns;
    uint64_t until = source->until_ns ? TR_MAX(source->until_ns, from) : UINT64_MAX;
    tr_window window = tr_window_of(sink, from, until);

    /* What comes before the run is moved to its start, unless the window is to drop it. */
    uint64_t earliest = from >= trace->run.start_ns ? 0 : trace->run.start_ns;
    tr_repair repair =
        tr_repair_of(from || source->until_ns ? &window.sink : sink, trace, earliest);

    clip_trace(trace, from, until);
    int result = tr_sink_start(sink, trace) < 0 ? -1 : source->play(source, &repair.sink);
    clip_trace(trace, from, until);
    tr_sink_free(&repair.sink);
    tr_sink_free(&window.sink);
    if (source->progress)
        source->progress(1);
    return result < 0 ? -1 : tr_sink_finish(sink);
}
