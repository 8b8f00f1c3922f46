#include "diff/matrix.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "profile/compensate.h"

static diff_matrix_row *add_row(diff_matrix *matrix, const tr_row *phase)
{
    size_t runs = matrix->runs_before + matrix->runs_after;
    double *cells = tr_arena_alloc(&matrix->arena, (FIGURES + 2) * runs * sizeof(double));
    const char *name = tr_arena_text(&matrix->arena, phase->name);
    const char *group = tr_arena_text(&matrix->arena, phase->group);
    if (!cells || !name || !group ||
        TR_RESERVE(matrix->rows, matrix->capacity, matrix->count + 1) < 0)
        return NULL;

    diff_matrix_row *row = &matrix->rows[matrix->count++];
    *row = (diff_matrix_row){.name = name, .group = group, .kind = phase->kind};
    for (size_t i = 0; i < FIGURES; i++)
        row->values[i] = cells + runs * i;
    row->probes = cells + runs * FIGURES;
    row->probe_ns = row->probes + runs;
    return row;
}

typedef struct {
    const diff_matrix *matrix;
    const tr_row *phase;
} row_key;

static bool row_matches(const void *context, uint32_t index)
{
    const row_key *key = context;
    const diff_matrix_row *row = &key->matrix->rows[index];
    return row->kind == key->phase->kind && strcmp(row->name, key->phase->name) == 0 &&
           strcmp(row->group, key->phase->group) == 0;
}

/* The hash leaves out the group, so that namesakes can be found too. */
static diff_matrix_row *row_of(diff_matrix *matrix, const tr_row *phase)
{
    uint32_t hash = tr_hash(0, phase->name);
    uint32_t index = tr_index_find(&matrix->index, hash, row_matches, &(row_key){matrix, phase});
    if (index != TR_NONE)
        return &matrix->rows[index];
    diff_matrix_row *row = add_row(matrix, phase);
    if (!row || tr_index_add(&matrix->index, &matrix->arena, hash, (uint32_t)matrix->count - 1) < 0)
        return NULL;
    return row;
}

static bool is_new_namesake(const void *context, uint32_t index)
{
    const row_key *key = context;
    const diff_matrix_row *row = &key->matrix->rows[index];
    return !row->seen_before && row->kind == key->phase->kind &&
           strcmp(row->name, key->phase->name) == 0;
}

const diff_matrix_row *diff_matrix_new_namesake(const diff_matrix *matrix,
                                                const diff_matrix_row *row)
{
    row_key key = {matrix, &(tr_row){.name = row->name, .kind = row->kind}};
    uint32_t index = tr_index_find(&matrix->index, tr_hash(0, row->name), is_new_namesake, &key);
    return index == TR_NONE ? NULL : &matrix->rows[index];
}

/* What one phase, or the whole, took in one run. */
typedef struct {
    uint64_t total_ns, self_ns, calls, probes;
    double probe_ns;
} entry;

static void add_entry(diff_matrix *matrix, diff_matrix_row *row, entry taken)
{
    size_t column = matrix->runs_entered;
    row->values[FIGURE_TOTAL][column] += (double)taken.total_ns;
    row->values[FIGURE_SELF][column] += (double)taken.self_ns;
    row->values[FIGURE_CALLS][column] += (double)taken.calls;
    row->probes[column] += (double)taken.probes;
    row->probe_ns[column] += taken.probe_ns;
    if (column < matrix->runs_before)
        row->seen_before = true;
    else
        row->seen_after = true;
}

static entry phase_entry(const tr_summary *run, const tr_row *phase)
{
    return (entry){
        .total_ns = phase->figures.total_ns,
        .self_ns = phase->figures.self_ns,
        .calls = phase->figures.calls,
        .probes = phase->outer_slices + phase->inner_slices,
        .probe_ns = (double)tr_row_probe_cost(run, phase).total_ns,
    };
}

/* Compensation takes the run to have waited for the thread with most probes. What that one has
 * beyond the longest thread may have been subtracted wrongly, and so counts as a negative cost. */
static entry whole_entry(const tr_summary *run)
{
    entry whole = {.total_ns = tr_summary_duration(run), .probes = tr_summary_most_slices(run)};
    tr_figures longest = {0};
    for (size_t i = 0; i < run->thread_count; i++) {
        const tr_row *thread = &run->threads[i];
        if (thread->kind != TR_LANE_THREAD)
            continue;
        whole.calls += thread->figures.calls;
        if (!thread->of_spans && thread->figures.total_ns >= longest.total_ns)
            longest = thread->figures;
    }
    double price_ns = run->run.pair_ps / 1000.0;
    if (run->compensated)
        whole.probes -= longest.slices;
    whole.probe_ns = (double)whole.probes * (run->compensated ? -price_ns : price_ns);
    return whole;
}

/* This comes after adding up. Calls have no noise, so a rounding error would be a real change. */
static void divide_column(diff_matrix *matrix, double work)
{
    size_t column = matrix->runs_entered;
    for (diff_matrix_row *row = matrix->rows; row < matrix->rows + matrix->count; row++) {
        for (size_t i = 0; i < FIGURES; i++)
            row->values[i][column] /= work;
        row->probes[column] /= work;
        row->probe_ns[column] /= work;
    }
}

int diff_matrix_enter(diff_matrix *matrix, const tr_summary *run, double work)
{
    if (matrix->count == 0 && !add_row(matrix, &(tr_row){.name = "the whole run"}))
        return -1;
    add_entry(matrix, &matrix->rows[0], whole_entry(run));
    for (size_t i = 0; i < run->phase_count; i++) {
        const tr_row *phase = &run->phases[i];
        if (phase->figures.calls == 0 && phase->figures.total_ns == 0)
            continue;
        diff_matrix_row *row = row_of(matrix, phase);
        if (!row)
            return -1;
        add_entry(matrix, row, phase_entry(run, phase));
        row->throttled |= phase->throttled;
        matrix->rows[0].throttled |= phase->throttled;
    }
    divide_column(matrix, work);
    matrix->runs_entered++;
    return 0;
}

void diff_matrix_free(diff_matrix *matrix)
{
    free(matrix->rows);
    tr_arena_free(&matrix->arena);
}
