/* The running profile, with how far it has got on each lane. */
#ifndef TR_RECORD_LEDGER_H
#define TR_RECORD_LEDGER_H

#include "journal/decode.h"
#include "profile/profile.h"

typedef struct {
    tr_sink sink; /* folds events of the lane that was last chosen */
    uint32_t lane;
    const tr_trace *trace;
    tr_profile *profile; /* NULL when there is no ledger */
    tr_position *positions;
    size_t lane_count, lane_capacity;
    bool changed; /* set by each fold */
    bool settled; /* it has seen all that there will be */
} tr_ledger;

int tr_ledger_init(tr_ledger *ledger, const tr_trace *trace);
void tr_ledger_free(tr_ledger *ledger);

/* Points the sink at a lane, and returns that lane's position. */
tr_position *tr_ledger_choose(tr_ledger *ledger, uint32_t lane);

/* Folds what it has not yet seen of a chunk. A lane's chunks must come in order. */
int tr_ledger_take(tr_ledger *ledger, const tr_events *events);

/* Brings the open phases of each thread up to that total of the collector's time. */
int tr_ledger_charge_gc(tr_ledger *ledger, uint32_t counter, uint64_t gc_ns);

/* What a ring's block begins with; journal/source.c reads it. */
void tr_ledger_pack_opening(const tr_ledger *ledger, tr_packer *out);

/* The whole state. Unpacking replaces that of an empty ledger, and gives 1 if it is damaged. */
void tr_ledger_pack(const tr_ledger *ledger, tr_packer *out);
int tr_ledger_unpack(tr_ledger *ledger, tr_unpacker *in);

#endif
