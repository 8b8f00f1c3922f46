/* The figures of several runs side by side: a row for each phase, and a column for each run. */
#ifndef TOOLS_DIFF_MATRIX_H
#define TOOLS_DIFF_MATRIX_H

#include "diff/match.h"

typedef struct {
    uint32_t figure;
    double *values; /* the runs before, then those after; zero for a run without it */
} diff_series;

typedef struct {
    phase_key key;
    bool seen[SIDES];
    bool throttled;      /* in any run; for the whole, any phase */
    diff_series *series; /* in order: each figure below FIGURE_METRIC, and the others that it has */
    size_t series_count;
} diff_row;

/* Row 0 is the whole run, and has every figure. */
typedef struct {
    const diff_runs *runs;
    diff_row *rows;
    size_t count;
    uint32_t *row_of; /* by the phases of the runs */
    regrouping regrouped;
    tr_arena arena;
} diff_matrix;

/* Reorders the runs' observations. They must outlive the matrix, which is freed even on failure. */
int diff_matrix_make(diff_matrix *matrix, diff_runs *runs);
void diff_matrix_free(diff_matrix *matrix);

#endif
