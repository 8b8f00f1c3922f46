/* Which phases are recorded, by the patterns of `skip` and `only`. */
#ifndef TR_BASE_FILTER_H
#define TR_BASE_FILTER_H

#include "base/arena.h"

typedef struct tr_glob tr_glob;

/* Zeros let everything pass. */
typedef struct {
    const tr_glob *skip, *only;
} tr_filter;

int tr_glob_add(const tr_glob **list, tr_arena *arena, const char *pattern);

/* The patterns in the order in which they were added, joined by commas. */
const char *tr_glob_join(const tr_glob *list, tr_arena *arena);

/* Adds the patterns of a filter file, which docs/options.md describes. */
int tr_filter_read(tr_filter *filter, tr_arena *arena, const char *path);

bool tr_filter_leaves_out(const tr_filter *filter, const char *name, const char *group);

#endif
