/* Storing events in a track's chunk. */
#ifndef TR_RECORD_EMIT_H
#define TR_RECORD_EMIT_H

#include "record/state.h"

/* Makes the event's words part of the trace. */
TR_INLINE void tr_commit(tracer_track_t *track, uint32_t words)
{
    track->used += words;
    /* Release: pairs with the load in tr_slot_events, and orders the words under `used`. */
    atomic_store_explicit(&track->chunk->used, track->used, memory_order_release);
}

/* The same for a begin or an end, which leaves the stack at `depth`. */
TR_INLINE void tr_commit_at_depth(tracer_track_t *track, uint32_t depth)
{
    uint32_t used = track->used + 1;
    tr_chunk *chunk = track->chunk;
    atomic_store_explicit(&track->used_and_depth, (uint64_t)depth << 32 | used,
                          memory_order_release);
    atomic_store_explicit(&chunk->used, used, memory_order_release);
}

/* Whether the event can go after the last with no more ado. */
TR_INLINE bool tr_has_fast_room(const tracer_track_t *track, uint32_t words)
{
    return track->used + words <= track->fast_room && track->epoch == TR_LOAD(track->tracer->epoch);
}

/* The common case: writes an event's first word and returns it, or gives NULL for tr_start_event
 * to do so. `tag` is the word's id and kind. */
TR_INLINE uint64_t *tr_try_event(tracer_track_t *track, uint32_t tag, uint32_t words)
{
    if (TR_UNLIKELY(!tr_has_fast_room(track, words)))
        return NULL;
    uint64_t ticks = tr_clock_cycles() - track->anchor_ticks;
    if (TR_UNLIKELY(ticks >= track->horizon))
        return NULL;
    uint64_t *word = &track->chunk->words[track->used];
    *word = ticks << 32 | tag;
    return word;
}

/* All that is rare: a first lane, a new chunk, a new anchor, the system clock. The event has the
 * time `ns`, or with 0 the time now. NULL means that it is lost, and counted, or too late. */
TR_RARE uint64_t *tr_start_event(tracer_track_t *track, uint32_t tag, uint32_t words, uint64_t ns);

/* A whole event of one word, or of a word and a value. */
void tr_emit(tracer_track_t *track, uint32_t tag, uint64_t ns);
void tr_emit_value(tracer_track_t *track, uint32_t tag, uint64_t value);

/* Leaves the track without room. Its chunk stays with its lane. */
void tr_drop_chunk(tracer_track_t *track);

#endif
