#include "functions.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "pool.h"

function *_Atomic function_chains[FUNCTION_CHAINS];

static const char *name_by_offset(const object *home, uintptr_t offset)
{
    size_t size = strlen(home->name) + sizeof "+0x" + 2 * sizeof offset;
    char *name = pool_take(size);
    if (name)
        (void)snprintf(name, size, "%s+0x%" PRIxPTR, home->name, offset);
    return name;
}

static function *describe(const void *address, const object *home)
{
    uintptr_t offset = (uintptr_t)address - home->bias;
    const symbol *known = symbols_find(&home->symbols, offset);
    const char *name = known ? known->name : name_by_offset(home, offset);
    function *entry = name ? pool_take(sizeof(function)) : NULL;
    if (!entry)
        return NULL;
    entry->address = address;
    entry->object = home;
    entry->site.name = name;
    entry->site.group = home->name;
    if (known) {
        entry->site.file = known->file;
        entry->site.line = known->line;
    }
    return entry;
}

static function *find_or_add(const void *address, const object *home)
{
    function *_Atomic *chain = function_chain(address);
    function *head = atomic_load(chain), *fresh = NULL;
    do {
        for (function *entry = head; entry; entry = entry->next)
            if (entry->address == address && entry->object == home)
                return entry;
        if (!fresh && !(fresh = describe(address, home)))
            return NULL;
        fresh->next = head;
    } while (!atomic_compare_exchange_weak(chain, &head, fresh));
    return fresh;
}

tracer_site_t *function_site(void *address)
{
    uint64_t epoch = atomic_load(&epoch_now);
    const object *home = object_at(address);
    function *entry = home ? find_or_add(address, home) : NULL;
    if (!entry)
        return NULL;
    if (epoch_is_settled(epoch))
        atomic_store(&entry->epoch, epoch);
    return &entry->site;
}
