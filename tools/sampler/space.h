/* The executable mappings of one process: which code is at which address. */
#ifndef TOOLS_SAMPLER_SPACE_H
#define TOOLS_SAMPLER_SPACE_H

#include "sampler/code.h"

typedef struct mapping mapping;

/* With `code` and `pid` set, and zeros for the rest, it is empty. */
typedef struct {
    code_library *code;
    pid_t pid;
    mapping *mappings; /* sorted, and none overlaps another */
    size_t count, capacity;
    object *jit;
} address_space;

/* Replaces whatever was at those addresses. */
int space_map(address_space *space, const mapped_file *mapped);

/* Replaces everything by what /proc says now of one of its threads, unless that is gone. */
int space_load(address_space *space, pid_t tid);

/* Maps all that `parent` has, as fork does. */
int space_inherit(address_space *space, const address_space *parent);

/* Leaves it empty, as exec and exit do. */
void space_clear(address_space *space);

bool space_has_code(const address_space *space, uint64_t address);

/* The site of an address that has code, or TR_NONE on failure. */
uint32_t space_site(address_space *space, uint64_t address);

#endif
