/* A track's stack, in all the cases that the hot path leaves. */
#ifndef TR_RECORD_STACK_H
#define TR_RECORD_STACK_H

#include "record/throttle.h"

/* `kind` is TR_WORD_BEGIN or TR_WORD_RESUME. `place` is a function's, and else 0. */
void tr_begin(tracer_track_t *track, const tr_handle *phase, tr_word_kind kind, uintptr_t place);

/* Charges the innermost phase with the CPU time since the last begin or end, if that is measured.
 */
void tr_charge_cpu_time(tracer_track_t *track);

/* Pushes a frame with no event. Fails only for want of memory. */
bool tr_push(tracer_track_t *track, uint32_t frame);

/* Gives the track its details, if it has none yet. Fails only for want of memory. */
bool tr_need_details(tracer_track_t *track);

/* Empties the stack, with no event. */
void tr_forget_frames(tracer_track_t *track);

/* Frees a stack that has outgrown its track. */
void tr_free_frames(tracer_track_t *track);

/* The level of the innermost open instance of a phase, or 0. */
uint32_t tr_find_frame(const tracer_track_t *track, uint32_t tag);

/* Ends phases down to `depth`. Those above the level `asked` are counted and marked as unclosed. */
void tr_unwind(tracer_track_t *track, size_t depth, size_t asked);

/* Ends the innermost open instance of a phase, and first what is inside it. */
void tr_end(tracer_track_t *track, const tr_handle *phase, bool count_stray);

static inline bool tr_is_throttled_function(const tracer_track_t *track, uint32_t level)
{
    return track->watched && track->details && TR_LOAD(track->details[level].place) &&
           tr_is_off(track->details[level].phase);
}

/* Ends the innermost frames while they are of functions that have been throttled. The calls of such
 * a function's hooks are about to go, so no end can be expected. */
static inline void tr_end_throttled_functions(tracer_track_t *track)
{
    for (uint32_t level = TR_LOAD(track->depth); tr_is_throttled_function(track, level); level--)
        tr_unwind(track, level - 1, level);
}

/* Counts and marks an end that has no open instance. */
void tr_stray_end(tracer_track_t *track, uint32_t tag);

/* On a track of samples: ends the frames above that depth, where the last sample ended. */
void tr_leave_sampled_frames(tracer_track_t *track, size_t depth);

#endif
