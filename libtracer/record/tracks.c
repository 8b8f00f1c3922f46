/* The entry points that open, name, choose and close tracks. */
#include "record/current.h"

tracer_track_t *tracer_track_open(tracer_t *tracer, const char *name)
{
    if (!tracer)
        return NULL;
    tr_guard guard = tr_guard_begin();
    tracer_track_t *track = tr_track_open(tracer, name ? name : "", 0);
    if (!track)
        tr_give_up(tracer);
    tr_guard_end(&guard);
    return track;
}

tracer_track_t *tracer_track_current(tracer_t *tracer)
{
    const tracer_track_t *own = tracer ? tr_own_track(tracer, true) : NULL;
    return own ? own->current : NULL;
}

void tracer_track_preempt(tracer_track_t *track)
{
    if (track && TR_LOAD(track->depth) > 0 && track->tracer->state == TR_RECORDING &&
        !TR_LOAD(track->tracer->header->interleaved))
        track->tracer->header->interleaved = true;
}

static void switch_to(tracer_track_t *own, tracer_track_t *track)
{
    own->current = track;
    atomic_signal_fence(memory_order_seq_cst);
    tr_self.last.serial = 0; /* the next event looks its track up */
}

void tracer_track_switch(tracer_t *tracer, tracer_track_t *track)
{
    tracer_track_t *own = tracer ? tr_own_track(tracer, true) : NULL;
    if (!own)
        return;
    track = track && track->tracer == tracer ? track : own;
    if (own->current != track && own->current != own)
        tracer_track_preempt(own->current);
    switch_to(own, track);
}

void tracer_track_name(tracer_track_t *track, const char *name)
{
    if (!track || !name || !tr_enter(track->tracer, track))
        return;
    tr_guard guard = tr_guard_begin();
    if (tr_track_rename(track, name) < 0)
        tr_give_up(track->tracer);
    tr_guard_end_quietly(&guard);
    tr_leave();
}

void tracer_track_close(tracer_track_t *track)
{
    if (!track || !track->open || !tr_enter(track->tracer, track))
        return;
    tr_guard guard = tr_guard_begin();
    tracer_track_t *own = tr_own_track(track->tracer, false);
    if (own && own->current == track)
        switch_to(own, own);
    if (track->owner)
        tr_track_close_phases(track);
    else
        tr_track_close(track);
    tr_guard_end_quietly(&guard);
    tr_leave();
}
