/* From a chunk's words to events in nanoseconds. */
#ifndef TR_JOURNAL_DECODE_H
#define TR_JOURNAL_DECODE_H

#include "base/bytes.h"
#include "stream/stream.h"

/* The words of a chunk, wherever they are now. */
typedef struct {
    uint32_t lane;
    uint64_t sequence, rate;
    const uint64_t *words;
    uint32_t count;
    bool full; /* no more will come */
} tr_events;

/* How far a lane has been decoded. Zeros are its start. */
typedef struct {
    uint64_t sequence, word;
    uint64_t anchor_ns, last_ns, gc_ns;
    uint64_t depth;
} tr_position;

void tr_position_pack(const tr_position *position, tr_packer *out);
tr_position tr_position_unpack(tr_unpacker *in);

/* Gives `out` the events from `position` on, which must be in this chunk, and moves past them.
 * Returns 1 if it met words that are no event, and skipped the rest. */
int tr_decode(const tr_events *events, tr_position *position, const tr_trace *trace, tr_sink *out);

/* Charges what is open on a lane with the collector's time since the lane last heard of it. */
int tr_decode_gc(tr_position *position, uint32_t counter, uint64_t gc_ns, tr_sink *out);

#endif
