#include "profile/amounts.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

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

/* Every call path has a list, and most lists have one item, so this starts from one. */
static int grow(tr_amounts *amounts)
{
    uint32_t capacity = TR_MAX(amounts->capacity * 2, 1);
    tr_amount *items = realloc(amounts->items, capacity * sizeof *items);
    if (!items)
        return tr_fail_memory();
    amounts->items = items;
    amounts->capacity = capacity;
    return 0;
}

int tr_amounts_add(tr_amounts *amounts, uint32_t metric, int64_t amount)
{
    uint32_t at = place_of(amounts, metric);
    if (at < amounts->count && amounts->items[at].metric == metric) {
        int64_t *sum = &amounts->items[at].amount;
        *sum = (int64_t)((uint64_t)*sum + (uint64_t)amount);
        return 0;
    }
    if (amounts->count == amounts->capacity && grow(amounts) < 0)
        return -1;
    tr_amount *item = &amounts->items[at];
    if (at < amounts->count)
        memmove(item + 1, item, (amounts->count - at) * sizeof *item);
    *item = (tr_amount){metric, amount};
    amounts->count++;
    return 0;
}

int tr_amounts_merge(tr_amounts *into, const tr_amounts *from)
{
    for (uint32_t i = 0; i < from->count; i++)
        if (tr_amounts_add(into, from->items[i].metric, from->items[i].amount) < 0)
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

int tr_amounts_unpack(tr_amounts *amounts, uint32_t metric_count, tr_unpacker *in)
{
    for (size_t left = tr_unpack_count(in); left > 0 && !in->failed; left--) {
        uint32_t metric = (uint32_t)tr_unpack_below(in, metric_count);
        if (tr_amounts_add(amounts, metric, (int64_t)tr_unpack(in)) < 0)
            return -1;
    }
    return 0;
}
