/* The spans and messages of the running profile.
 *
 * Lanes are emptied in any order, and a span may end on another than it began. So each lane only
 * queues its links, and now and then the queues are merged, up to a time that all have reached.
 * Nothing here calls malloc, and but for `store` one thread at a time may use it. */
#ifndef TR_DRAIN_LINKER_H
#define TR_DRAIN_LINKER_H

#include "drain/link_queue.h"
#include "profile/profile.h"
#include "stream/heads.h"
#include "stream/messages.h"
#include "stream/spans.h"

/* Past this, a channel is abandoned. All of a channel's are in flight if it leads out of the
 * process. */
enum { TR_MOST_IN_FLIGHT = 65536 };

typedef struct {
    const tr_trace *trace;
    tr_link_store store;
    tr_link_queue *queues; /* by lane */
    tr_heads heads;
    size_t queue_capacity, head_capacity;
    tr_spans spans;
    tr_messages messages;
    uint64_t stray_ends;
    tr_arena arena;
} tr_linker;

/* This never touches what was there before. */
void tr_linker_init(tr_linker *linker, const tr_trace *trace);
void tr_linker_free(tr_linker *linker);

/* Takes over the links that a lane has queued. */
int tr_linker_collect(tr_linker *linker, uint32_t lane, tr_link_queue *found);

/* Adds to the profile what ends up to `until_ns`. `run` is as for tr_may_be_torn. */
int tr_linker_advance(tr_linker *linker, uint64_t until_ns, const tr_run *run,
                      tr_profile **profile);

/* Adds to it the spans that are open, up to `end_ns`, and the messages in flight. The run gets the
 * repairs of spans. */
int tr_linker_wind_up(tr_linker *linker, uint64_t end_ns, tr_run *run, tr_profile **profile);

/* As a source's `earlier_links`, and then the count of stray ends. */
void tr_linker_pack(const tr_linker *linker, tr_packer *out);

/* Into a new one. What is damaged sets in->failed. */
int tr_linker_unpack(tr_linker *linker, tr_unpacker *in);

#endif
