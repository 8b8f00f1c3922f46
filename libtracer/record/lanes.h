/* Which lane a track records on. The caller holds a guard, but not the lock. */
#ifndef TR_RECORD_LANES_H
#define TR_RECORD_LANES_H

#include "record/state.h"

/* Gives the track a free lane of its name, else a new one, or past 256 lanes any free one. */
int tr_lane_take(tracer_track_t *track);

void tr_lane_give_back(tracer_track_t *track);

/* Not if others had it before; nor for ever, since each name takes room in the journal. */
bool tr_lane_may_rename(const tr_lane_state *lane);

/* Names the track's lane as the track now is. */
int tr_lane_rename(tracer_track_t *track);

#endif
