/* The collector's pauses. They share one lane, whichever thread tells of them. */
#include "journal/gc_clock.h"
#include "journal/journal.h"
#include "record/define.h"
#include "record/emit.h"
#include "record/registry.h"
#include "record/stack.h"
#include "record/thread.h"

static tracer_track_t *gc_track(tracer_t *tracer)
{
    if (tracer->collector.track)
        return tracer->collector.track;
    const tr_handle *metric = tr_metric_handle(tracer, &TR_GC_METRIC);
    tracer_track_t *track = metric ? tr_track_open(tracer, "GC", 0) : NULL;
    if (!track) {
        tr_give_up(tracer);
        return NULL;
    }
    track->kind = TR_LANE_GC;
    tracer->collector.metric = metric->tag >> TR_KIND_BITS;
    return tracer->collector.track = track;
}

/* The GC clock and the lane get the same time, so that the two agree to the nanosecond. */
static void switch_gc_clock(tracer_t *tracer, bool pausing, uint64_t now)
{
    tr_header *header = tracer->header;
    tr_gc_clock_switch(header, pausing, now);
    header->epoch++;
}

static void begin_pause(tracer_track_t *track, uint32_t tag)
{
    uint64_t now = tr_clock_ns();
    tr_emit(track, tag | TR_WORD_BEGIN, now);
    if (tr_push(track, tag) && TR_LOAD(track->depth) == 1)
        switch_gc_clock(track->tracer, true, now);
}

/* Pauses that began later, on other threads, outlast this one: each goes on as a further slice. */
static void end_pause(tracer_track_t *track, uint32_t level)
{
    uint64_t now = tr_clock_ns();
    uint32_t depth = TR_LOAD(track->depth);
    for (uint32_t i = depth; i >= level; i--)
        tr_emit(track, TR_LOAD(track->frames[i]) | TR_WORD_END, now);
    for (uint32_t i = level; i < depth; i++) {
        TR_STORE(track->frames[i], TR_LOAD(track->frames[i + 1]));
        tr_emit(track, TR_LOAD(track->frames[i]) | TR_WORD_RESUME, now);
    }
    TR_STORE(track->depth, depth - 1);
    if (depth == 1)
        switch_gc_clock(track->tracer, false, now);
}

static void switch_pause(const tr_handle *kind, bool begin, bool count_stray)
{
    tracer_t *tracer = kind->tracer;
    pthread_mutex_lock(&tracer->collector.lock);
    tracer_track_t *track = begin || count_stray ? gc_track(tracer) : tracer->collector.track;
    uint32_t level = track && !begin ? tr_find_frame(track, kind->tag) : 0;
    if (track && begin)
        begin_pause(track, kind->tag);
    else if (level > 0)
        end_pause(track, level);
    else if (track && count_stray)
        tr_stray_end(track, kind->tag);
    pthread_mutex_unlock(&tracer->collector.lock);
}

static void record_pause(const tr_handle *kind, bool begin)
{
    if (!kind || tr_self.busy == TR_IN_LIBRARY)
        return;
    tr_guard guard = tr_guard_begin();
    if (!tr_is_recording(kind->tracer))
        tr_count_lost(kind->tracer);
    else
        switch_pause(kind, begin, true);
    tr_guard_end_quietly(&guard);
}

void tracer_gc_begin(tracer_phase_t *kind)
{
    record_pause((tr_handle *)kind, true);
}

void tracer_gc_end(tracer_phase_t *kind)
{
    record_pause((tr_handle *)kind, false);
}

/* A tracer may have opened in the middle of the pause, so an end with no begin is no fault. And a
 * collection alone does not start the trace of a forked child, which may be about to exec. */
static void record_pause_in_all(const char *name, bool begin)
{
    if (!name || tr_self.busy == TR_IN_LIBRARY || !tr_registry_first())
        return;
    tr_guard guard = tr_guard_begin();
    tr_registry_lock();
    for (tracer_t *tracer = tr_registry_first(); tracer; tracer = tracer->next) {
        if (tracer->state != TR_RECORDING)
            continue;
        const tracer_phase_t *kind = tracer_phase_define_at(tracer, name, "gc", NULL, 0);
        if (kind)
            switch_pause(&kind->handle, begin, false);
    }
    tr_registry_unlock();
    tr_guard_end_quietly(&guard);
}

void tracer_gc_begin_all(const char *kind)
{
    record_pause_in_all(kind, true);
}

void tracer_gc_end_all(const char *kind)
{
    record_pause_in_all(kind, false);
}

double tracer_gc_overhead(tracer_t *tracer, double seconds)
{
    if (!tracer)
        return 0;
    const tr_header *header = tracer->header;
    return tr_gc_clock_overhead(header, tr_header_end_so_far(header), seconds);
}
