/* A running profile as a checkpoint has it, loaded so as to be brought up to date and summarized.
 */
#ifndef TR_DRAIN_CHECKPOINT_H
#define TR_DRAIN_CHECKPOINT_H

#include "drain/linker.h"
#include "drain/tally.h"
#include "journal/gc_clock.h"
#include "profile/summary.h"

/* Zeros and a trace are one that is not loaded yet. It must not move afterwards. */
typedef struct {
    const tr_trace *trace;
    tr_profile *profile;
    tr_tally *tallies; /* one for each lane that the trace had when this was loaded */
    uint32_t lane_count;
    tr_linker linker;
    tr_arena arena;
} tr_checkpoint;

/* A NULL `in` gives the start of the run. Damage fails with EBADMSG. */
int tr_checkpoint_load(tr_checkpoint *checkpoint, uint32_t version, tr_unpacker *in);

/* Brings the linker up to date with the lanes. */
int tr_checkpoint_link(tr_checkpoint *checkpoint, const tr_run *run);

/* Open slices and spans count up to `end`, or to their lane's last event if that is later. This
 * uses the profile and the linker up, but leaves the lanes' states as they were. */
tr_summary *tr_checkpoint_summarize(tr_checkpoint *checkpoint, const tr_run *run, tr_moment end);

/* Leaves it not loaded. */
void tr_checkpoint_free(tr_checkpoint *checkpoint);

#endif
