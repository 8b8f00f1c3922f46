/* Begins and ends on a track's stack: the hot path, inlined into each entry point.
 *
 * Whatever is rare is left by a jump, never a call, so the hot path needs no stack frame. */
#ifndef TR_RECORD_NESTING_H
#define TR_RECORD_NESTING_H

#include "record/emit.h"
#include "record/thread.h"

typedef enum {
    TR_DO_BEGIN = TR_WORD_BEGIN,
    TR_DO_RESUME = TR_WORD_RESUME,
    TR_DO_END = TR_WORD_END,
    TR_DO_END_IF_OPEN, /* with no open instance, it is not counted as a stray end */
} tr_action;

/* The whole recording call, in every case. A NULL `track` is the thread's current one. */
TR_RARE void tr_record_slowly(const tr_handle *phase, tr_action action, tracer_track_t *track);

/* Pushes a frame with no event. Fails only for want of memory. */
bool tr_push(tracer_track_t *track, uint32_t frame);

/* Frees a stack that has outgrown its track. */
void tr_free_frames(tracer_track_t *track);

/* The level of the innermost open instance of a phase, or 0. */
uint32_t tr_find_frame(const tracer_track_t *track, uint32_t tag);

/* Ends phases down to `depth`, and returns how many of them were being recorded. */
uint32_t tr_unwind(tracer_track_t *track, size_t depth);

/* Each of these does all of its work, or gives false having done none. An unrecorded phase gets
 * the straight path, since the jump of a recorded one hides behind its reading of the clock. */
TR_INLINE bool tr_try_begin(tracer_track_t *track, const tr_handle *phase, tr_action action)
{
    /* Acquire: in a forked child, pairs with the store of the journal's new header. */
    const tr_header *header = atomic_load_explicit(&phase->tracer->header, memory_order_acquire);
    uint32_t frame = phase->frame | (TR_LOAD(header->paused) & TR_UNRECORDED);
    uint32_t depth = TR_LOAD(track->depth) + 1;
    if (TR_UNLIKELY(depth == track->frame_room))
        return false;
    TR_STORE(track->frames[depth], frame);
    if (TR_LIKELY(frame & TR_UNRECORDED))
        TR_STORE(track->depth, depth);
    else if (TR_LIKELY(tr_try_event(track, frame | action, 1)))
        tr_commit_at_depth(track, depth);
    else
        return false;
    return true;
}

TR_INLINE bool tr_try_end(tracer_track_t *track, const tr_handle *phase)
{
    uint32_t depth = TR_LOAD(track->depth);
    uint32_t difference = TR_LOAD(track->frames[depth]) ^ phase->tag;
    if (TR_LIKELY(difference == TR_UNRECORDED))
        TR_STORE(track->depth, depth - 1);
    else if (TR_LIKELY(difference == 0 && tr_try_event(track, phase->tag | TR_WORD_END, 1)))
        tr_commit_at_depth(track, depth - 1);
    else
        return false;
    return true;
}

TR_INLINE bool tr_try(tracer_track_t *track, const tr_handle *phase, tr_action action)
{
    return action < TR_DO_END ? tr_try_begin(track, phase, action) : tr_try_end(track, phase);
}

/* A whole recording call, on the thread's current track. */
TR_INLINE void tr_record_here(const tr_handle *phase, tr_action action)
{
    if (TR_LIKELY(tr_try_enter())) {
        bool done = TR_LIKELY(tr_self.serial == phase->tracer->serial) &&
                    tr_try(tr_self.track, phase, action);
        tr_leave();
        if (TR_LIKELY(done))
            return;
    }
    tr_record_slowly(phase, action, NULL);
}

/* The same on a track that the caller names. */
TR_INLINE void tr_record_on(tracer_track_t *track, const tr_handle *phase, tr_action action)
{
    if (TR_LIKELY(track->tracer == phase->tracer && tr_try_enter())) {
        bool done = tr_try(track, phase, action);
        tr_leave();
        if (TR_LIKELY(done))
            return;
    }
    tr_record_slowly(phase, action, track);
}

#endif
