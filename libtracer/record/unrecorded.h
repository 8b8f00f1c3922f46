/* The open phases that have no event, being paused or skipped. A checkpoint ends with them, so
 * that `tracer top` can show what a paused process is inside.
 *
 * For each track that has any: its lane plus one (0 if it has had no event); the length and bytes
 * of its name; for each such phase, outermost first, its id plus one and how many recorded phases
 * are around it; and a 0. */
#ifndef TR_RECORD_UNRECORDED_H
#define TR_RECORD_UNRECORDED_H

#include "record/state.h"

enum { TR_MOST_UNRECORDED = 256 }; /* of a track */

/* The caller does not hold the lock. */
void tr_unrecorded_pack(tracer_t *tracer, tr_packer *out);

#endif
