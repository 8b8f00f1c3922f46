/* The messages of each channel. */
#ifndef TR_PROFILE_CHANNELS_H
#define TR_PROFILE_CHANNELS_H

#include "profile/histogram.h"
#include "stream/event.h"

/* The last three count ends: see tr_message. */
typedef struct {
    uint64_t messages, bytes, total_ns;
    uint64_t unmatched, clipped, forgotten;
} tr_traffic;

typedef struct {
    tr_traffic traffic;
    tr_histogram histogram; /* of the times from send to receive */
} tr_channel_totals;

/* Zeros are an empty table, which grows in the arena that it is given. */
typedef struct {
    tr_channel_totals *by_id;
    size_t capacity;
} tr_channels;

/* A send or a receive that has been linked. */
int tr_channels_add(tr_channels *channels, tr_arena *arena, const tr_event *event);

int tr_channels_merge(tr_channels *into, tr_arena *arena, const tr_channels *from);

void tr_channels_pack(const tr_channels *channels, tr_packer *out);
int tr_channels_unpack(tr_channels *channels, tr_arena *arena, uint32_t channel_count,
                       tr_unpacker *in);

#endif
