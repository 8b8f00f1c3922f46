/* Which phases of different runs are the same one, though the program was changed and built again.
 */
#ifndef TOOLS_DIFF_MATCH_H
#define TOOLS_DIFF_MATCH_H

#include "diff/runs.h"

/* Phases are the same if all but the last of these are. */
typedef struct {
    tr_lane_kind kind;
    const char *name, *group;
    const char *file; /* as much of its end as tells it from its namesakes' in one run; mostly "" */
    uint32_t phase;
} phase_key;

/* A phase whose group was taken to have been renamed. */
typedef struct {
    const char *name; /* NULL if there is none */
    const char *groups[SIDES];
} regrouping;

/* A key for each phase, with equal ones next to each other. The caller frees the array. */
phase_key *match_phases(const diff_runs *runs, regrouping *example);

/* 0 if they are of the same phase. */
int compare_keys(const void *left, const void *right);

#endif
