/* The messages in flight: the sends that await a receive, and the receives that await a send. Those
 * of one channel and id are matched in order. Nothing here calls malloc. */
#ifndef TR_STREAM_MESSAGES_H
#define TR_STREAM_MESSAGES_H

#include "base/bytes.h"
#include "stream/event.h"
#include "stream/pending.h"

typedef struct {
    uint64_t ns, bytes;
    uint64_t place; /* the owner's to use */
    uint32_t lane;
} tr_message_end;

typedef struct {
    size_t count;
    bool abandoned; /* its ends can no longer be matched */
} tr_channel_flight;

/* Zeros are a start. */
typedef struct {
    tr_pending queues; /* by channel and id */
    struct tr_waiting_end *unused;
    size_t count;
    tr_channel_flight *channels; /* by id */
    size_t channel_capacity;
} tr_messages;

/* Takes out the other end of this send or receive, if that is waiting. */
bool tr_messages_match(tr_messages *messages, const tr_event *event, tr_message_end *peer);

/* For one that has found no match. */
int tr_messages_keep(tr_messages *messages, const tr_event *event, tr_message_end end);

/* Forgets the ends of the channel that has most, which it returns, and leaves their count. Had it
 * forgotten only some, those of an id that is used again would be paired wrongly for good. */
uint32_t tr_messages_abandon(tr_messages *messages);

static inline bool tr_is_abandoned(const tr_messages *messages, uint32_t channel)
{
    return channel < messages->channel_capacity && messages->channels[channel].abandoned;
}

/* Unpacked ends have the lane TR_PEER_OUTSIDE. What is damaged sets in->failed. */
void tr_messages_pack(const tr_messages *messages, tr_packer *out);
int tr_messages_unpack(tr_messages *messages, const tr_trace *trace, tr_unpacker *in);

#endif
