#include "profile/amounts.h"

#include <string.h>

/* Where `metric` is, or would go. */
static uint32_t place_of(const tr_amounts *amounts, uint32_t metric)
{
    uint32_t low = 0;
    uint32_t high = amounts->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (amounts->items[middle].metric < metric)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int tr_amounts_add(tr_amounts *amounts, tr_arena *arena, uint32_t metric, int64_t amount)
{
    uint32_t at = place_of(amounts, metric);
    if (at < amounts->count && amounts->items[at].metric == metric) {
        int64_t *sum = &amounts->items[at].amount;
        *sum = (int64_t)((uint64_t)*sum + (uint64_t)amount);
        return 0;
    }
    size_t capacity = amounts->capacity;
    if (TR_ARENA_RESERVE(arena, amounts->items, capacity, amounts->count + 1) < 0)
        return -1;
    amounts->capacity = (uint32_t)capacity;
    tr_amount *item = &amounts->items[at];
    if (at < amounts->count)
        memmove(item + 1, item, (amounts->count - at) * sizeof *item);
    *item = (tr_amount){metric, amount};
    amounts->count++;
    return 0;
}

int tr_amounts_merge(tr_amounts *into, tr_arena *arena, const tr_amounts *from)
{
    for (uint32_t i = 0; i < from->count; i++)
        if (tr_amounts_add(into, arena, from->items[i].metric, from->items[i].amount) < 0)
            return -1;
    return 0;
}

void tr_amounts_pack(const tr_amounts *amounts, tr_packer *out)
{
    tr_pack(out, amounts->count);
    for (uint32_t i = 0; i < amounts->count; i++) {
        tr_pack(out, amounts->items[i].metric);
        tr_pack(out, (uint64_t)amounts->items[i].amount);
    }
}

int tr_amounts_unpack(tr_amounts *amounts, tr_arena *arena, uint32_t metric_count, tr_unpacker *in)
{
    for (size_t left = tr_unpack_count(in); left > 0 && !in->failed; left--) {
        uint32_t metric = (uint32_t)tr_unpack_below(in, metric_count);
        if (tr_amounts_add(amounts, arena, metric, (int64_t)tr_unpack(in)) < 0)
            return -1;
    }
    return 0;
}
