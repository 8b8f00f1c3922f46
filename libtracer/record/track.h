/* The life of a track. The caller holds a guard, but not the lock. */
#ifndef TR_RECORD_TRACK_H
#define TR_RECORD_TRACK_H

#include "record/state.h"

/* `owner` is the thread whose own track it is, or 0. */
tracer_track_t *tr_track_open(tracer_t *tracer, const char *name, uint64_t owner);
void tr_track_close(tracer_track_t *track);

/* Gives the calling thread's own track the name that the thread has by now. */
void tr_track_follow_name(tracer_track_t *track);

/* In a forked child: a track keeps its phases but not its lane, or is closed with its thread. */
void tr_tracks_inherit(tracer_t *tracer);

void tr_tracks_free(tracer_t *tracer);

#endif
