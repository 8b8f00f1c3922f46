/* The entry points that begin and end phases. */
#include "record/nesting.h"

void tracer_phase_begin(tracer_phase_t *phase)
{
    if (phase)
        tr_begin_here(&phase->handle);
}

void tracer_phase_end(tracer_phase_t *phase)
{
    if (phase)
        tr_end_here(&phase->handle, true);
}

void tracer_track_begin(tracer_track_t *track, tracer_phase_t *phase)
{
    if (tr_enter_track(track, (tr_handle *)phase))
        tr_begin(track, &phase->handle, TR_WORD_BEGIN);
}

void tracer_track_reenter(tracer_track_t *track, tracer_phase_t *phase)
{
    if (tr_enter_track(track, (tr_handle *)phase))
        tr_begin(track, &phase->handle, TR_WORD_RESUME);
}

void tracer_track_end(tracer_track_t *track, tracer_phase_t *phase)
{
    if (tr_enter_track(track, (tr_handle *)phase))
        tr_end(track, &phase->handle, true);
}

size_t tracer_depth(tracer_t *tracer)
{
    const tracer_track_t *track = tracer_track_current(tracer);
    return track ? TR_LOAD(track->depth) : 0;
}

void tracer_unwind(tracer_t *tracer, size_t depth)
{
    if (!tracer || !tr_enter(tracer))
        return;
    tracer_track_t *track = tr_current_track(tracer);
    if (track)
        tr_unwind(track, depth);
    tr_leave();
}
