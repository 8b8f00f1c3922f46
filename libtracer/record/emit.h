/* Storing events in a track's chunk. */
#ifndef TR_RECORD_EMIT_H
#define TR_RECORD_EMIT_H

#include <string.h>

#include "record/track.h"

/* Makes the event's words part of the trace. */
TR_INLINE void tr_commit(tracer_track_t *track, uint32_t words)
{
    track->used += words;
    /* Release: pairs with the load in tr_pool_view, and orders the words under `used`. */
    atomic_store_explicit(&track->chunk->used, track->used, memory_order_release);
}

/* Whether an event can go after the last with no more ado, but for its time. */
TR_INLINE bool tr_is_gate_open(const tracer_track_t *track)
{
    return TR_LOAD(*track->gate) == track->open_gate;
}

/* Gives false if the event's time needs a new anchor. The word is stored as its two halves, since
 * joining them would take longer. `tag` is its id and kind. */
TR_INLINE bool tr_try_stamp(const tracer_track_t *track, uint64_t *word, uint32_t tag)
{
    memcpy(word, &tag, sizeof tag);
    tr_split_ticks now = tr_clock_split_cycles();
    memcpy((char *)word + sizeof tag, &now.low, sizeof now.low);
    return now.period == track->period;
}

/* All that is rare: a first lane, a new chunk, a new anchor, the system clock. Writes the event's
 * first word and returns it. The event has the time `ns`, or with 0 the time now. NULL means that
 * it is lost, and counted, or too late. */
TR_RARE uint64_t *tr_start_event(tracer_track_t *track, uint32_t tag, uint32_t words, uint64_t ns);

/* A whole event: of one word, of a word and a value, or a mark on the phase with that tag. */
void tr_emit(tracer_track_t *track, uint32_t tag, uint64_t ns);
void tr_emit_value(tracer_track_t *track, uint32_t tag, uint64_t value);
void tr_emit_mark(tracer_track_t *track, uint32_t tag, tr_event_kind mark, uint64_t ns);

/* Leaves the track without room, and its gate shut. Its chunk stays with its lane. */
void tr_drop_chunk(tracer_track_t *track);

#endif
