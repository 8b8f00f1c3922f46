/* The functions of one piece of code, by address. */
#ifndef TOOLS_SAMPLER_SYMBOLS_H
#define TOOLS_SAMPLER_SYMBOLS_H

#include <elfutils/libdwfl.h>
#include <stdio.h>

#include "base/arena.h"

typedef struct {
    uint64_t start, end;
    const char *name; /* NULL for a function that was stripped of it */
    uint64_t merit;   /* of two that start together, the greater is kept */
    uint32_t phase;   /* TR_NONE until the function has been defined in the trace */
} symbol;

/* Zeros are an empty table. */
typedef struct {
    symbol *rows;
    size_t count, capacity;
    tr_arena names;
} symbol_table;

/* Each fills an empty table. Names from ELF last as long as the module. */
int symbols_from_elf(symbol_table *table, Dwfl_Module *module);
int symbols_from_perf_map(symbol_table *table, FILE *map);

symbol *symbols_find(const symbol_table *table, uint64_t address);
void symbols_free(symbol_table *table);

#endif
