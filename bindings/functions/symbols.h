/* The functions of an ELF file: their names, and where they are in the source. */
#ifndef FUNCTIONS_SYMBOLS_H
#define FUNCTIONS_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t offset; /* its address as linked, which is what addr2line takes */
    char *name;       /* demangled */
    char *file;       /* NULL without debug information */
    uint32_t line;
} symbol;

/* Sorted by offset. Zeros are an empty table. */
typedef struct {
    symbol *rows;
    size_t count;
} symbol_table;

/* Whether the file was compiled with -finstrument-functions. */
bool symbols_use_hooks(int fd);

/* Reads all of it at once, so that finding a function later needs no malloc. What can't be read,
 * for any reason, is left out. Separate debug files are sought on this machine only. */
symbol_table symbols_read(int fd, const char *path);
void symbols_free(symbol_table *table);

/* The function that starts at `offset`, or NULL. */
symbol *symbols_find(const symbol_table *table, uintptr_t offset);

#endif
