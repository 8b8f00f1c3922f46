/* Making one trace of many. */
#ifndef TOOLS_MERGE_MERGE_H
#define TOOLS_MERGE_MERGE_H

#include "merge/parts.h"

typedef struct {
    const char *name;         /* the base, as the user wrote it */
    const char *base;         /* from tr_path_base */
    unsigned outputs;         /* TR_OUTPUT_ bits, with a timeline among them */
    uint64_t min_duration_ns; /* that option, which needs the profile among the outputs */
    /* A phase, or NULL. Aligning plays each part twice, so none may be given as a source. */
    const char *align;
    const char *command;      /* that started all the processes, or NULL */
    tr_run seen_from_outside; /* counts and statuses that no part knows of */
    bool quiet;               /* nothing is said of a success, but its warnings */
} merge_settings;

/* Fails if something is in the way of the merged trace. */
int merge_check(const merge_settings *settings);

/* Replaces whatever trace is at the base, and says what came of it. */
int merge_parts(part_list *parts, const merge_settings *settings);

#endif
