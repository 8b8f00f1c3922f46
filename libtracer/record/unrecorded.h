/* The open phases that have no event, being paused or skipped. A checkpoint ends with them, so
 * that `tracer top` can show what a paused process is inside. docs/journal.md has the format. */
#ifndef TR_RECORD_UNRECORDED_H
#define TR_RECORD_UNRECORDED_H

#include "base/bytes.h"

/* The `pack_more` of a tracer's drain. The caller does not hold the tracer's lock. */
void tr_unrecorded_pack(void *tracer, tr_packer *out);

#endif
