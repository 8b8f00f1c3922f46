/* The spread of durations: their exact extremes, and a sparse histogram for the percentiles.
 *
 * There are 32 buckets to each doubling, so the middle of one is within 1.6% of all that it holds.
 * Only buckets in use take room, in a hash table that at 16 KiB has a slot for every bucket. */
#ifndef TR_PROFILE_SPREAD_H
#define TR_PROFILE_SPREAD_H

#include "base/bytes.h"
#include "base/hints.h"

enum { TR_BUCKET_LIMIT = 2048 };

/* Zeros are an empty one. */
typedef struct {
    uint64_t *slots;    /* count * TR_BUCKET_LIMIT + bucket, or 0 */
    uint64_t min, span; /* the maximum is min + span - 1 */
    uint32_t mask, used;
} tr_spread;

typedef struct {
    uint64_t min, median, p99, max;
} tr_quantiles;

/* From 1 up. Durations under 64 ns have a bucket each. */
static inline uint32_t tr_bucket(uint64_t ns)
{
    unsigned shift = (63 ^ (unsigned)__builtin_clzll(ns | 32)) - 5;
    return shift * 32 + (uint32_t)(ns >> shift) + 1;
}

int tr_spread_add_rare(tr_spread *spread, uint64_t ns);

/* `bucket` is tr_bucket(ns), which a caller with two spreads need work out only once. */
static inline int tr_spread_add(tr_spread *spread, uint64_t ns, uint32_t bucket)
{
    if (TR_LIKELY(ns - spread->min < spread->span)) {
        uint64_t *slot = &spread->slots[bucket & spread->mask];
        if (TR_LIKELY(*slot % TR_BUCKET_LIMIT == bucket)) {
            *slot += TR_BUCKET_LIMIT;
            return 0;
        }
    }
    return tr_spread_add_rare(spread, ns);
}

int tr_spread_merge(tr_spread *into, const tr_spread *from);
uint64_t tr_spread_count(const tr_spread *spread);

/* By nearest rank; zeros for an empty spread. */
tr_quantiles tr_spread_quantiles(const tr_spread *spread);

void tr_spread_pack(const tr_spread *spread, tr_packer *out);
int tr_spread_unpack(tr_spread *spread, tr_unpacker *in);
void tr_spread_free(tr_spread *spread);

#endif
