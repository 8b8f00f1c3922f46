#include "viewer/spans.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"

int spans_add_row(span_set *set, uint32_t lane)
{
    if (TR_RESERVE(set->rows, set->row_capacity, set->row_count + 1) < 0)
        return -1;
    set->rows[set->row_count++].lane = lane;
    return 0;
}

/* Rows that are finished would otherwise each keep the room of a whole budget. */
static void shrink(span_row *row)
{
    if (row->count > row->capacity / 4)
        return;
    span *smaller = realloc(row->spans, 2 * row->count * sizeof *row->spans);
    if (smaller) {
        row->spans = smaller;
        row->capacity = 2 * row->count;
    }
}

static void coarsen_row(span_set *set, span_row *row)
{
    if (row->count < 2)
        return;
    span *last = row->spans;
    for (const span *next = last + 1; next < row->spans + row->count; next++) {
        if (next->end_ns - last->start_ns < set->grain_ns)
            span_join(last, next);
        else
            *++last = *next;
    }
    size_t count = (size_t)(last - row->spans) + 1;
    set->joinable -= row->count - count;
    row->count = count;
    shrink(row);
}

/* Frees a quarter of the budget or more, so that all passes together cost little. */
static void coarsen(span_set *set)
{
    while (set->joinable > (size_t)SPAN_BUDGET / 4 * 3 && set->grain_ns <= UINT64_MAX / 2) {
        set->grain_ns = set->grain_ns ? 2 * set->grain_ns : 16;
        for (size_t i = 0; i < set->row_count; i++)
            coarsen_row(set, &set->rows[i]);
    }
}

int spans_append(span_set *set, span_row *row, const span *next)
{
    if (TR_RESERVE(row->spans, row->capacity, row->count + 1) < 0)
        return -1;
    set->joinable += row->count > 0;
    row->spans[row->count++] = *next;
    if (set->joinable > SPAN_BUDGET)
        coarsen(set);
    return 0;
}

int spans_absorb(span_set *set, span_set *more)
{
    if (TR_RESERVE(set->rows, set->row_capacity, set->row_count + more->row_count) < 0)
        return -1;
    size_t first = set->row_count;
    for (size_t i = 0; i < more->row_count; i++)
        set->rows[set->row_count++] = more->rows[i];
    more->row_count = 0;
    set->joinable += more->joinable;

    bool is_coarser = more->grain_ns > set->grain_ns;
    set->grain_ns = TR_MAX(set->grain_ns, more->grain_ns);
    for (size_t i = is_coarser ? 0 : first; set->grain_ns > 0 && i < set->row_count; i++)
        coarsen_row(set, &set->rows[i]);
    if (set->joinable > SPAN_BUDGET)
        coarsen(set);
    return 0;
}

void spans_free(span_set *set)
{
    for (size_t i = 0; i < set->row_count; i++)
        free(set->rows[i].spans);
    free(set->rows);
}
