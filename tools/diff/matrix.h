/* The figures of several runs side by side: a row for each phase, and a column for each run. */
#ifndef TOOLS_DIFF_MATRIX_H
#define TOOLS_DIFF_MATRIX_H

#include "profile/summary.h"

typedef enum { FIGURE_TOTAL, FIGURE_SELF, FIGURE_CALLS, FIGURES } figure;

/* Phases of one name and group, whatever their lines. */
typedef struct {
    const char *name, *group;
    tr_lane_kind kind; /* a sampled frame is never added to a recorded phase */
    bool seen_before, seen_after;
    bool throttled;          /* in any run; for the whole, any phase */
    double *values[FIGURES]; /* zero for a run without the phase */
    double *probes;          /* how many begins, with their ends, the total includes... */
    double *probe_ns;        /* ...and what they cost, unless that was subtracted */
} diff_matrix_row;

/* Row 0 is the whole run. Zeros, but for the numbers of runs, are an empty matrix. */
typedef struct {
    size_t runs_before, runs_after, runs_entered;
    diff_matrix_row *rows;
    size_t count, capacity;
    tr_index index;
    tr_arena arena;
} diff_matrix;

/* Fills in the next column, with every figure divided by `work`. */
int diff_matrix_enter(diff_matrix *matrix, const tr_summary *run, double work);
void diff_matrix_free(diff_matrix *matrix);

/* A phase of the same name that ran only on the second side, or NULL. */
const diff_matrix_row *diff_matrix_new_namesake(const diff_matrix *matrix,
                                                const diff_matrix_row *row);

#endif
