#include "stream/pending.h"

#include "base/numbers.h"

static void enchain(tr_pending *table, tr_entry *entry)
{
    tr_entry **chain = tr_pending_chain(table, entry->scope, entry->id);
    entry->next = *chain;
    *chain = entry;
}

static int grow_chains(tr_pending *table)
{
    size_t count = TR_MAX(2 * table->chain_count, 64);
    tr_entry **chains = (tr_entry **)tr_arena_alloc(&table->arena, count * sizeof(tr_entry *));
    if (!chains)
        return -1;
    tr_arena_discard((void *)table->chains, table->chain_count * sizeof(tr_entry *));
    table->chains = chains;
    table->chain_count = count;
    for (tr_entry *entry = table->oldest; entry; entry = entry->newer)
        enchain(table, entry);
    return 0;
}

void *tr_pending_add(tr_pending *table, uint32_t scope, uint64_t id, size_t size)
{
    if (2 * table->count >= table->chain_count && grow_chains(table) < 0)
        return NULL;
    tr_entry *entry = table->unused ? table->unused : tr_arena_alloc(&table->arena, size);
    if (!entry)
        return NULL;
    table->unused = entry->next;
    *entry = (tr_entry){id, scope, .older = table->newest};
    *(table->newest ? &table->newest->newer : &table->oldest) = entry;
    table->newest = entry;
    table->count++;
    enchain(table, entry);
    return entry;
}

void tr_pending_remove(tr_pending *table, tr_entry *entry)
{
    tr_entry **link = tr_pending_chain(table, entry->scope, entry->id);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    *(entry->older ? &entry->older->newer : &table->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &table->newest) = entry->older;
    entry->next = table->unused;
    table->unused = entry;
    table->count--;
}

void tr_pending_free(tr_pending *table)
{
    tr_arena_free(&table->arena);
    *table = (tr_pending){0};
}
