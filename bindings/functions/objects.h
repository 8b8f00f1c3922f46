/* The executable and the shared objects that functions were seen in. They are never forgotten, so
 * one that is unloaded and comes back to the same place is not read again. Nothing here locks. */
#ifndef FUNCTIONS_OBJECTS_H
#define FUNCTIONS_OBJECTS_H

#include "symbols.h"

/* This much of the start of an object holds its program headers and its build id. */
enum { OBJECT_HEAD_SIZE = 1024 };

typedef struct object {
    const struct object *next;
    uintptr_t bias;   /* plus a symbol's offset, gives its address */
    const char *name; /* the file's, without its folder */
    symbol_table symbols;
    char head[OBJECT_HEAD_SIZE]; /* tells two builds of one path apart */
    char path[];                 /* as the loader has it: "" for the executable */
} object;

/* Reads every instrumented object that is loaded now. The caller holds the guard. */
void objects_read_loaded(void);

/* The object that holds `address` now, or NULL if memory ran out. Only for an object that is new
 * does this call malloc. */
const object *object_at(void *address);

#endif
