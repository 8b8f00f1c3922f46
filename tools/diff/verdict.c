#include "diff/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static double shift_of(const estimate *change)
{
    return change->after - change->before;
}

/* Of the whole run, throttling spoils only the number of calls. */
static finding examine(const diff_matrix_row *row, const experiment *runs, bool is_whole)
{
    finding found = {.row = row};
    for (int i = 0; i < FIGURES; i++) {
        estimate change = estimate_change(runs, row->values[i]);
        bool is_partial = row->throttled && (!is_whole || i == FIGURE_CALLS);
        found.changes[i] =
            is_partial ? (estimate){change.before, change.after, NAN, NAN, NAN, NAN, NAN} : change;
    }
    return found;
}

/* The figures from `first` to `last`, of all phases, are one family of tests. */
static void mark_real(verdict *result, double *scratch, int first, int last)
{
    size_t tests = 0;
    for (size_t i = 0; i < result->count; i++)
        for (int j = first; j <= last; j++)
            scratch[tests++] = result->findings[i].changes[j].p_changed;
    double cutoff = holm_cutoff(scratch, tests);
    for (size_t i = 0; i < result->count; i++)
        for (int j = first; j <= last; j++)
            result->findings[i].real[j] = result->findings[i].changes[j].p_changed <= cutoff;
}

/* Only totals count. Inlining moves time into a caller's self, and that is no slowdown. */
static void mark_regressions(verdict *result, double *scratch)
{
    for (size_t i = 0; i < result->count; i++)
        scratch[i] = result->findings[i].changes[FIGURE_TOTAL].p_slower;
    double cutoff = holm_cutoff(scratch, result->count);
    for (size_t i = 0; i < result->count; i++) {
        finding *found = &result->findings[i];
        found->regression = found->changes[FIGURE_TOTAL].p_slower <= cutoff;
        found->real[FIGURE_TOTAL] |= found->regression;
        result->regressions += found->regression;
    }
}

static double mean_of(const double *values, size_t count)
{
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += (values[i] - mean) / (double)(i + 1);
    return mean;
}

/* Whether the probes that came or went account for at least half of the change in the total. They
 * get one price for all runs, so that the noise in measuring that price explains nothing. */
static bool probes_could_explain(const diff_matrix *matrix, const finding *found)
{
    const diff_matrix_row *row = found->row;
    size_t runs = matrix->runs_before + matrix->runs_after;
    double gained = mean_of(row->probes + matrix->runs_before, matrix->runs_after) -
                    mean_of(row->probes, matrix->runs_before);
    double shift = shift_of(&found->changes[FIGURE_TOTAL]);
    if (gained == 0 || shift == 0 || (row->throttled && row != matrix->rows))
        return false;
    double price = mean_of(row->probe_ns, runs) / mean_of(row->probes, runs);
    return gained * price / shift >= 0.5;
}

static void mark_probe_suspects(verdict *result)
{
    for (size_t i = 0; i < result->count; i++) {
        finding *found = &result->findings[i];
        found->probes_could_explain = probes_could_explain(result->matrix, found);
        result->probe_suspects += found->probes_could_explain;
    }
}

/* A change in a phase is also one in the total of each caller. Going by self time first puts the
 * cause above its effects. */
typedef enum { REAL_IN_SELF, REAL_IN_TOTAL, REAL_IN_CALLS, NOT_REAL, NOT_COMPARED } standing;

static standing standing_of(const finding *found)
{
    if (found->row->throttled)
        return NOT_COMPARED;
    if (found->real[FIGURE_SELF])
        return REAL_IN_SELF;
    if (found->real[FIGURE_TOTAL])
        return REAL_IN_TOTAL;
    return found->real[FIGURE_CALLS] ? REAL_IN_CALLS : NOT_REAL;
}

static double size_of(const finding *found)
{
    figure which = standing_of(found) == REAL_IN_TOTAL ? FIGURE_TOTAL : FIGURE_SELF;
    return fabs(shift_of(&found->changes[which]));
}

static int largest_real_first(const void *left, const void *right)
{
    const finding *a = left, *b = right;
    if (standing_of(a) != standing_of(b))
        return standing_of(a) < standing_of(b) ? -1 : 1;
    if (size_of(a) != size_of(b))
        return size_of(a) > size_of(b) ? -1 : 1;
    int order = strcmp(a->row->name, b->row->name);
    return order ? order : strcmp(a->row->group, b->row->group);
}

verdict *verdict_reach(const diff_matrix *matrix, const diff_settings *settings)
{
    verdict *result = tr_alloc(1, sizeof(verdict) + matrix->count * sizeof(finding));
    double *scratch = result ? tr_alloc(matrix->count * FIGURES, sizeof(double)) : NULL;
    if (!scratch) {
        free(result);
        return NULL;
    }
    result->matrix = matrix;
    result->settings = *settings;
    result->count = matrix->count;
    result->can_judge_noise = matrix->runs_before + matrix->runs_after > 2;

    experiment runs = experiment_of(matrix->runs_before, matrix->runs_after, settings->margin);
    for (size_t i = 0; i < matrix->count; i++)
        result->findings[i] = examine(&matrix->rows[i], &runs, i == 0);
    mark_real(result, scratch, FIGURE_TOTAL, FIGURE_SELF);
    mark_real(result, scratch, FIGURE_CALLS, FIGURE_CALLS);
    if (settings->gate)
        mark_regressions(result, scratch);
    mark_probe_suspects(result);
    qsort(result->findings + 1, result->count - 1, sizeof(finding), largest_real_first);
    free(scratch);
    return result;
}
