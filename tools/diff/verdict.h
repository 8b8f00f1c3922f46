/* What the runs of a matrix show: which changes are real, and which are slowdowns to fail on.
 */
#ifndef TOOLS_DIFF_VERDICT_H
#define TOOLS_DIFF_VERDICT_H

#include <stdio.h>

#include "diff/matrix.h"
#include "diff/statistics.h"

typedef struct {
    bool compensate;
    bool gate;       /* whether to look for regressions... */
    double margin;   /* ...of more than this percentage */
    const char *per; /* the counter that the figures were divided by, or NULL */
} diff_settings;

typedef struct {
    const diff_matrix_row *row;
    estimate changes[FIGURES];
    bool real[FIGURES];
    bool regression;
    bool probes_could_explain; /* when compensating, only ever for the whole run */
} finding;

typedef struct {
    const diff_matrix *matrix;
    diff_settings settings;
    bool can_judge_noise;
    size_t regressions, probe_suspects;
    size_t count;
    finding findings[]; /* the whole run, then the phases, the largest real change first */
} verdict;

/* `matrix` must be full, and outlive the result, which is released with free(). */
verdict *verdict_reach(const diff_matrix *matrix, const diff_settings *settings);

void verdict_put_text(FILE *out, const verdict *result);
void verdict_put_json(FILE *out, const verdict *result);

#endif
