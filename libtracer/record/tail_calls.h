/* Begins for languages with tail calls.
 *
 * A timed call keeps a frame until it ends, so a loop that runs through one would fill the stack.
 * Past a depth, a phase that is open there already is therefore not begun again. Its total stays
 * whole, since that counts outermost instances alone, and other phases inside the loop are still
 * timed. */
#ifndef TR_RECORD_TAIL_CALLS_H
#define TR_RECORD_TAIL_CALLS_H

#include "record/hot.h"

/* The hot path. It does all of its work, or gives false having done none. */
TR_INLINE bool tr_try_begin_shallow(const tr_handle *phase, uint32_t deep)
{
    if (TR_UNLIKELY(!tr_try_enter()))
        return false;
    tracer_track_t *track = tr_self.last.track;
    uint32_t frame = TR_LOAD(phase->frame);
    bool begun = false;
    if (TR_LIKELY(tr_self.last.serial == phase->serial && !(frame & TR_UNRECORDED))) {
        uint32_t level = TR_LOAD(track->depth) + 1;
        if (TR_LIKELY(level < track->frame_room && level <= deep && tr_is_gate_open(track))) {
            TR_STORE(track->frames[level], frame);
            begun = tr_try_edge(track, frame | TR_WORD_BEGIN, 1);
        }
    }
    tr_leave();
    return begun;
}

/* In every case, with the result of tracer_site_try_begin. */
int tr_begin_unless_deep(const tr_handle *phase, uint32_t deep);

TR_RARE void tr_count_untimed(tracer_track_t *track);

#endif
