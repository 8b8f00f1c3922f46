/* A hash table of what has begun and not yet ended, which also knows their order. Its memory
 * follows the most that it has held at once, and does not come from malloc. */
#ifndef TR_STREAM_PENDING_H
#define TR_STREAM_PENDING_H

#include "base/arena.h"

/* The first member of each row. */
typedef struct tr_entry {
    uint64_t id;
    uint32_t scope; /* within which the id is unique */
    struct tr_entry *next, *older, *newer;
} tr_entry;

/* Zeros are an empty one. */
typedef struct {
    tr_entry **chains;
    size_t chain_count, count;
    tr_entry *oldest, *newest, *unused;
    tr_arena arena;
} tr_pending;

/* Ids that follow one another, as most do, get chains that are neighbours in memory. */
static inline tr_entry **tr_pending_chain(const tr_pending *table, uint32_t scope, uint64_t id)
{
    uint64_t hash = id + tr_hash_id(id >> 10 ^ (uint64_t)scope << 24);
    return &table->chains[hash & (table->chain_count - 1)];
}

/* NULL if there is none. */
static inline void *tr_pending_find(const tr_pending *table, uint32_t scope, uint64_t id)
{
    tr_entry *entry = table->count > 0 ? *tr_pending_chain(table, scope, id) : NULL;
    while (entry && (entry->id != id || entry->scope != scope))
        entry = entry->next;
    return entry;
}

/* A row whose entry alone is set, or NULL. All rows of a table have one size, and none moves. */
void *tr_pending_add(tr_pending *table, uint32_t scope, uint64_t id, size_t size);

void tr_pending_remove(tr_pending *table, tr_entry *entry);
void tr_pending_free(tr_pending *table);

#endif
