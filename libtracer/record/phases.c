/* The entry points that begin and end phases. */
#include "record/current.h"
#include "record/hot.h"
#include "record/stack.h"

void tr_record_slowly(const tr_handle *phase, tr_action action, tracer_track_t *track)
{
    track = tr_enter(phase->tracer, track);
    if (!track)
        return;
    if (action < TR_DO_END)
        tr_begin(track, phase, (tr_word_kind)action, 0);
    else
        tr_end(track, phase, action == TR_DO_END);
    tr_leave();
}

TR_HOT void tracer_phase_begin(tracer_phase_t *phase)
{
    if (TR_LIKELY(phase))
        tr_record_here(&phase->handle, TR_DO_BEGIN);
}

TR_HOT void tracer_phase_end(tracer_phase_t *phase)
{
    if (TR_LIKELY(phase))
        tr_record_here(&phase->handle, TR_DO_END);
}

TR_HOT void tracer_track_begin(tracer_track_t *track, tracer_phase_t *phase)
{
    if (TR_LIKELY(track && phase))
        tr_record_on(track, &phase->handle, TR_DO_BEGIN);
}

void tracer_track_reenter(tracer_track_t *track, tracer_phase_t *phase)
{
    if (TR_LIKELY(track && phase))
        tr_record_on(track, &phase->handle, TR_DO_RESUME);
}

TR_HOT void tracer_track_end(tracer_track_t *track, tracer_phase_t *phase)
{
    if (TR_LIKELY(track && phase))
        tr_record_on(track, &phase->handle, TR_DO_END);
}

size_t tracer_depth(tracer_t *tracer)
{
    const tracer_track_t *track = tracer_track_current(tracer);
    return track ? TR_LOAD(track->depth) : 0;
}

int tracer_stack_at(tracer_t *tracer, size_t level, tracer_site_t *phase)
{
    const tracer_track_t *track = tracer_track_current(tracer);
    if (!track || !phase || level >= TR_LOAD(track->depth))
        return 0;
    const tr_phase_def *def =
        tr_phase(&tracer->definitions.trace, TR_LOAD(track->frames[level + 1]) >> TR_KIND_BITS);
    *phase = (tracer_site_t){def->name, def->group, def->file, .line = def->line};
    return 1;
}

void tracer_unwind(tracer_t *tracer, size_t depth)
{
    tracer_track_t *track = tracer ? tr_enter(tracer, NULL) : NULL;
    if (!track)
        return;
    tr_unwind(track, depth, SIZE_MAX);
    tr_leave();
}
