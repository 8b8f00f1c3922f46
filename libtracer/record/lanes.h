/* Which lane a track records on. The caller holds a guard, but not the lock. */
#ifndef TR_RECORD_LANES_H
#define TR_RECORD_LANES_H

#include "record/track.h"

/* Gives the track a free lane of its name, else a new one, or past 256 lanes any free one. */
int tr_lane_take(tracer_track_t *track);

/* For a track that has dropped its chunk. */
void tr_lane_give_back(tracer_track_t *track);

/* A lane can be renamed only by its first track, and at most four times, since each name takes
 * room in the journal. */
bool tr_lane_may_rename(const tr_track_lane *lane);

/* Names the track's lane as the track now is. */
int tr_lane_rename(tracer_track_t *track);

/* Says in the definition of the track's lane that it has those TR_HAS_ bits, before it has such an
 * event. Unlike the rest, this takes its own guard. */
void tr_lane_announce(tracer_track_t *track, unsigned links);

#endif
