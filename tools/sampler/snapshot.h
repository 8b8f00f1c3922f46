/* A thread at one moment: its registers, and as much of its memory as can be had. */
#ifndef TOOLS_SAMPLER_SNAPSHOT_H
#define TOOLS_SAMPLER_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>

#include "sampler/machine.h"

typedef struct {
    uint64_t value[MACHINE_REGISTERS];
} registers;

typedef struct snapshot snapshot;
struct snapshot {
    registers registers;

    /* A copy of the memory at `address`. */
    uint64_t address;
    const unsigned char *bytes;
    size_t size;

    /* If set, this replaces the copy by one that holds `address`, if it can. */
    void (*fetch)(snapshot *self, uint64_t address);

    /* The return addresses that the kernel found by following the frame pointer, innermost first.
     * They reach where the copy does not, such as onto another stack. */
    const uint64_t *returns;
    size_t return_count;
};

static inline bool snapshot_holds(const snapshot *self, uint64_t address)
{
    return self->size >= sizeof address && address - self->address <= self->size - sizeof address;
}

static inline bool snapshot_read(snapshot *self, uint64_t address, uint64_t *word)
{
    if (!snapshot_holds(self, address) && self->fetch)
        self->fetch(self, address);
    if (!snapshot_holds(self, address))
        return false;
    memcpy(word, self->bytes + (address - self->address), sizeof *word);
    return true;
}

#endif
