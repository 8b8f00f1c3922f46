#include "profile/spread.h"

#include <stdlib.h>

#include "base/memory.h"

static uint32_t bucket_of(uint64_t slot)
{
    return (uint32_t)(slot % TR_BUCKET_LIMIT);
}

static uint64_t count_of(uint64_t slot)
{
    return slot / TR_BUCKET_LIMIT;
}

static size_t slot_count(const tr_spread *spread)
{
    return spread->slots ? (size_t)spread->mask + 1 : 0;
}

static uint64_t maximum(const tr_spread *spread)
{
    return spread->min + spread->span - 1;
}

/* The bucket's slot, or the empty one that would take it. A table is never full. */
static uint64_t *find(const tr_spread *spread, uint32_t bucket)
{
    uint32_t at = bucket & spread->mask;
    while (spread->slots[at] && bucket_of(spread->slots[at]) != bucket)
        at = (at + 1) & spread->mask;
    return &spread->slots[at];
}

static int make_room(tr_spread *spread)
{
    size_t size = slot_count(spread);
    if (spread->slots && (size == TR_BUCKET_LIMIT || (spread->used + (size_t)1) * 4 <= size * 3))
        return 0;
    tr_spread larger = *spread;
    larger.mask = spread->mask * 2 + 1;
    larger.slots = tr_alloc((size_t)larger.mask + 1, sizeof *larger.slots);
    if (!larger.slots)
        return -1;
    for (size_t i = 0; i < size; i++)
        if (spread->slots[i])
            *find(&larger, bucket_of(spread->slots[i])) = spread->slots[i];
    free(spread->slots);
    *spread = larger;
    return 0;
}

static int count_in(tr_spread *spread, uint32_t bucket, uint64_t count)
{
    if (!spread->slots || !*find(spread, bucket)) {
        if (make_room(spread) < 0)
            return -1;
        *find(spread, bucket) = bucket;
        spread->used++;
    }
    /* The bucket changes places with the one in its first slot, where tr_spread_add looks. */
    uint64_t *slot = find(spread, bucket);
    uint64_t *first = &spread->slots[bucket & spread->mask];
    uint64_t raised = *slot + count * TR_BUCKET_LIMIT;
    *slot = *first;
    *first = raised;
    return 0;
}

static void widen(tr_spread *spread, bool was_empty, uint64_t min, uint64_t max)
{
    if (!was_empty) {
        min = TR_MIN(min, spread->min);
        max = TR_MAX(max, maximum(spread));
    }
    spread->min = min;
    spread->span = max - min + 1;
}

int tr_spread_add_rare(tr_spread *spread, uint64_t ns)
{
    bool was_empty = !spread->used;
    if (count_in(spread, tr_bucket(ns), 1) < 0)
        return -1;
    widen(spread, was_empty, ns, ns);
    return 0;
}

int tr_spread_merge(tr_spread *into, const tr_spread *from)
{
    if (!from->used)
        return 0;
    bool was_empty = !into->used;
    for (size_t i = 0; i < slot_count(from); i++) {
        uint64_t slot = from->slots[i];
        if (slot && count_in(into, bucket_of(slot), count_of(slot)) < 0)
            return -1;
    }
    widen(into, was_empty, from->min, maximum(from));
    return 0;
}

uint64_t tr_spread_count(const tr_spread *spread)
{
    uint64_t count = 0;
    for (size_t i = 0; i < slot_count(spread); i++)
        count += count_of(spread->slots[i]);
    return count;
}

static uint64_t middle_of(uint32_t bucket)
{
    unsigned shift = bucket <= 64 ? 0 : (bucket - 1) / 32 - 1;
    uint64_t low = (uint64_t)(bucket - 1 - shift * 32) << shift;
    return low + (UINT64_C(1) << shift) / 2;
}

/* The duration that has `above` others after it in rising order. */
static uint64_t from_top(const tr_spread *spread, uint64_t above)
{
    if (above == 0)
        return maximum(spread);
    uint64_t seen = 0;
    for (uint32_t bucket = tr_bucket(maximum(spread)); bucket >= tr_bucket(spread->min); bucket--) {
        seen += count_of(*find(spread, bucket));
        if (seen > above)
            return TR_MAX(spread->min, TR_MIN(middle_of(bucket), maximum(spread)));
    }
    return spread->min;
}

tr_quantiles tr_spread_quantiles(const tr_spread *spread)
{
    uint64_t count = tr_spread_count(spread);
    if (count == 0)
        return (tr_quantiles){0};
    return (tr_quantiles){
        .min = spread->min,
        .median = count <= 2 ? spread->min : from_top(spread, count / 2),
        .p99 = from_top(spread, count / 100),
        .max = maximum(spread),
    };
}

void tr_spread_pack(const tr_spread *spread, tr_packer *out)
{
    tr_pack(out, spread->used);
    for (size_t i = 0; i < slot_count(spread); i++)
        if (spread->slots[i])
            tr_pack(out, spread->slots[i]);
    tr_pack(out, spread->min);
    tr_pack(out, spread->span);
}

int tr_spread_unpack(tr_spread *spread, tr_unpacker *in)
{
    for (size_t left = tr_unpack_count(in); left > 0 && !in->failed; left--) {
        uint64_t slot = tr_unpack(in);
        if (bucket_of(slot) == 0)
            in->failed = true;
        else if (count_in(spread, bucket_of(slot), count_of(slot)) < 0)
            return -1;
    }
    spread->min = tr_unpack(in);
    spread->span = tr_unpack(in);
    if (spread->span && !spread->used)
        in->failed = true;
    return 0;
}

void tr_spread_free(tr_spread *spread)
{
    free(spread->slots);
    *spread = (tr_spread){0};
}
