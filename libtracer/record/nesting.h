/* Begins and ends on a track's stack: the hot path, inlined into each entry point. */
#ifndef TR_RECORD_NESTING_H
#define TR_RECORD_NESTING_H

#include "record/emit.h"
#include "record/thread.h"

/* These two end the recording call, so that the hot path can jump to them. */
TR_RARE void tr_begin_slowly(tracer_track_t *track, uint32_t frame, tr_word_kind kind);
TR_RARE void tr_end_slowly(tracer_track_t *track, uint32_t tag, bool count_stray);

/* Pushes a frame with no event. Fails only for want of memory. */
bool tr_push(tracer_track_t *track, uint32_t frame);

/* Frees a stack that has outgrown its track. */
void tr_free_frames(tracer_track_t *track);

/* The level of the innermost open instance of a phase, or 0. */
uint32_t tr_find_frame(const tracer_track_t *track, uint32_t tag);

/* Ends phases down to `depth`, and returns how many of them were being recorded. */
uint32_t tr_unwind(tracer_track_t *track, size_t depth);

/* Follows tr_enter, and ends with tr_leave. */
static inline void tr_begin(tracer_track_t *track, const tr_handle *phase, tr_word_kind kind)
{
    /* Acquire: in a forked child, pairs with the store of the journal's new header. */
    const tr_header *header = atomic_load_explicit(&phase->tracer->header, memory_order_acquire);
    uint32_t unrecorded = (TR_LOAD(header->paused) | phase->skipped) & TR_UNRECORDED;
    uint32_t frame = phase->tag | unrecorded;
    uint32_t depth = TR_LOAD(track->depth) + 1;
    if (TR_UNLIKELY(depth == track->frame_room) ||
        (!unrecorded && TR_UNLIKELY(track->timed || !tr_try_event(track, frame | kind, 1)))) {
        tr_begin_slowly(track, frame, kind);
        return;
    }
    if (!unrecorded)
        tr_commit(track, 1);
    TR_STORE(track->frames[depth], frame);
    TR_STORE(track->depth, depth);
    tr_leave();
}

static inline void tr_end(tracer_track_t *track, const tr_handle *phase, bool count_stray)
{
    uint32_t depth = TR_LOAD(track->depth);
    uint32_t frame = TR_LOAD(track->frames[depth]);
    if (frame == phase->tag && !TR_UNLIKELY(track->timed) &&
        tr_try_event(track, frame | TR_WORD_END, 1)) {
        tr_commit(track, 1);
    } else if (TR_UNLIKELY(frame != (phase->tag | TR_UNRECORDED))) {
        tr_end_slowly(track, phase->tag, count_stray);
        return;
    }
    TR_STORE(track->depth, depth - 1);
    tr_leave();
}

/* The same, as whole recording calls on the thread's current track. */
__attribute__((always_inline)) static inline void tr_begin_here(const tr_handle *phase)
{
    if (!tr_enter(phase->tracer))
        return;
    tracer_track_t *track = tr_current_track(phase->tracer);
    if (track)
        tr_begin(track, phase, TR_WORD_BEGIN);
    else
        tr_leave();
}

__attribute__((always_inline)) static inline void tr_end_here(const tr_handle *phase,
                                                              bool count_stray)
{
    if (!tr_enter(phase->tracer))
        return;
    tracer_track_t *track = tr_current_track(phase->tracer);
    if (track)
        tr_end(track, phase, count_stray);
    else
        tr_leave();
}

/* Begins a recording call on a track that the caller names. */
__attribute__((always_inline)) static inline bool tr_enter_track(tracer_track_t *track,
                                                                 const tr_handle *handle)
{
    if (TR_UNLIKELY(!track || !handle))
        return false;
    if (TR_UNLIKELY(track->tracer != handle->tracer)) {
        tr_count_lost(handle->tracer);
        return false;
    }
    return tr_enter(track->tracer);
}

#endif
