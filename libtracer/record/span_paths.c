/* A chain only ever gains paths, at its head and under the tracer's lock. */
#include "record/span_paths.h"

#include "record/define.h"
#include "record/thread.h"

static uint32_t define_locked(tracer_t *tracer, uint32_t parent, uint32_t phase)
{
    tr_trace *trace = &tracer->definitions.trace;
    tr_span_paths *paths = &tracer->span_paths;
    if (!paths->chains)
        paths->chains = tr_arena_alloc(&trace->arena, TR_PATH_CHAINS * sizeof *paths->chains);
    tr_known_path *path = paths->chains ? tr_arena_alloc(&trace->arena, sizeof *path) : NULL;
    uint32_t id = path ? tr_define_span_path(trace, parent, phase) : TR_NONE;
    if (id == TR_NONE || tr_store_definitions(tracer) < 0)
        return TR_NONE;
    tr_known_path *_Atomic *chain = &paths->chains[tr_path_chain_of(parent, phase)];
    *path = (tr_known_path){parent, phase, id, *chain};
    *chain = path;
    return id;
}

static uint32_t find_or_define(tracer_t *tracer, uint32_t parent, uint32_t phase)
{
    enum { RACING_THREADS = 4096 };
    uint32_t id = tr_known_span_path(tracer, parent, phase);
    if (id != TR_NONE || tracer->state >= TR_FAILED ||
        tracer->definitions.trace.span_paths.count >= (1 << TR_SPAN_PATH_BITS) - RACING_THREADS)
        return id;
    tr_guard guard = tr_guard_begin();
    pthread_mutex_lock(&tracer->lock);
    id = define_locked(tracer, parent, phase);
    pthread_mutex_unlock(&tracer->lock);
    if (id == TR_NONE)
        tr_give_up(tracer);
    tr_guard_end_quietly(&guard);
    return id;
}

static uint32_t other_spans(tracer_t *tracer)
{
    if (!tracer->span_paths.other) {
        tr_guard guard = tr_guard_begin();
        const tracer_phase_t *phase = tr_phase_handle(tracer, &TR_OTHER_SPANS_PHASE);
        tr_guard_end_quietly(&guard);
        if (phase)
            tracer->span_paths.other =
                find_or_define(tracer, TR_NONE, phase->handle.tag >> TR_KIND_BITS) + 1;
    }
    return tracer->span_paths.other - 1;
}

uint32_t tr_span_path_id(tracer_t *tracer, uint32_t parent, uint32_t phase)
{
    const tr_trace *trace = &tracer->definitions.trace;
    uint32_t count = trace->span_paths.count;
    if (parent >= count)
        return find_or_define(tracer, TR_NONE, phase);
    uint32_t id = tr_known_span_path(tracer, parent, phase);
    bool fits =
        count < TR_MOST_SPAN_PATHS && tr_span_path(trace, parent)->depth < TR_MAX_SPAN_DEPTH;
    return id != TR_NONE ? id : find_or_define(tracer, fits ? parent : other_spans(tracer), phase);
}
