/* A track's stack, in all the cases that the hot path leaves. */
#ifndef TR_RECORD_STACK_H
#define TR_RECORD_STACK_H

#include "record/track.h"

/* `kind` is TR_WORD_BEGIN or TR_WORD_RESUME. */
void tr_begin(tracer_track_t *track, const tr_handle *phase, tr_word_kind kind);

/* Pushes a frame with no event. Fails only for want of memory. */
bool tr_push(tracer_track_t *track, uint32_t frame);

/* Frees a stack that has outgrown its track. */
void tr_free_frames(tracer_track_t *track);

/* The level of the innermost open instance of a phase, or 0. */
uint32_t tr_find_frame(const tracer_track_t *track, uint32_t tag);

/* Ends phases down to `depth`. Those above the level `asked` are counted and marked as unclosed. */
void tr_unwind(tracer_track_t *track, size_t depth, size_t asked);

/* Counts and marks an end that has no open instance. */
void tr_stray_end(tracer_track_t *track, uint32_t tag);

#endif
