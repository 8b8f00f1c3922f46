/* Which track a thread records on. */
#ifndef TR_RECORD_CURRENT_H
#define TR_RECORD_CURRENT_H

#include "record/thread.h"
#include "record/track.h"

/* As tr_try_enter, in every case. Returns `track`, or for NULL the thread's current one. If it
 * gives NULL, the event is counted as lost and there is nothing to leave. */
tracer_track_t *tr_enter(tracer_t *tracer, tracer_track_t *track);

/* The calling thread's own track. Without `make` it may have none; nor does a finished tracer
 * make one. */
tracer_track_t *tr_own_track(tracer_t *tracer, bool make);

/* As tr_enter, for a thread that is leaving that part of its stack. A recording call there, which a
 * signal interrupted, will never go on. A thread that has no track is given none. */
tracer_track_t *tr_enter_after_jump(tracer_t *tracer, uintptr_t from, uintptr_t to);

#endif
