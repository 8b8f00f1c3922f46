#include "base/bytes.h"

#include <string.h>

#include "base/memory.h"

bool tr_pack_reserve(tr_packer *packer, size_t size)
{
    size_t needed = packer->size + size;
    if (!packer->failed && packer->arena)
        packer->failed =
            TR_ARENA_RESERVE(packer->arena, packer->data, packer->capacity, needed) < 0;
    else if (!packer->failed)
        packer->failed = TR_RESERVE(packer->data, packer->capacity, needed) < 0;
    return !packer->failed;
}

void tr_pack_bytes(tr_packer *packer, const void *bytes, size_t size)
{
    if (size == 0 || !tr_pack_reserve(packer, size))
        return;
    memcpy(packer->data + packer->size, bytes, size);
    packer->size += size;
}

static uint64_t give_up(tr_unpacker *unpacker)
{
    unpacker->failed = true;
    unpacker->next = unpacker->end;
    return 0;
}

void tr_unpack_bytes(tr_unpacker *unpacker, void *bytes, size_t size)
{
    if (size > (size_t)(unpacker->end - unpacker->next)) {
        give_up(unpacker);
        memset(bytes, 0, size);
    } else if (size > 0) {
        memcpy(bytes, unpacker->next, size);
        unpacker->next += size;
    }
}

uint64_t tr_unpack(tr_unpacker *unpacker)
{
    const unsigned char *next = unpacker->next;
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && next < unpacker->end; shift += 7) {
        unsigned char byte = *next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            unpacker->next = next;
            return number;
        }
    }
    return give_up(unpacker);
}

uint64_t tr_unpack_below(tr_unpacker *unpacker, uint64_t limit)
{
    uint64_t number = tr_unpack(unpacker);
    return number < limit ? number : give_up(unpacker);
}

size_t tr_unpack_count(tr_unpacker *unpacker)
{
    uint64_t count = tr_unpack(unpacker);
    return count <= (uint64_t)(unpacker->end - unpacker->next) ? count : give_up(unpacker);
}
