/* The slices of a timeline, in bounded memory. A lane has a row for each depth. While all slices
 * fit the budget, each is a span of its own; past it, neighbours in a row that together last less
 * than `grain_ns` become one span, and the grain doubles as often as it must. */
#ifndef TOOLS_VIEWER_SPANS_H
#define TOOLS_VIEWER_SPANS_H

#include <stddef.h>
#include <stdint.h>

enum { SPAN_BUDGET = 250000 };

typedef struct {
    uint64_t start_ns, end_ns;
    uint64_t slices;
    uint64_t busy_ns; /* the time inside the slices, without the gaps */
    uint64_t lead_ns; /* by how much `phase` outlasts the others, in a running majority vote */
    uint32_t phase;
} span;

typedef struct {
    uint32_t lane;
    span *spans;
    size_t count, capacity;
} span_row;

/* Zeros are an empty one. A lane's rows follow one another, the outermost first. */
typedef struct {
    span_row *rows;
    size_t row_count, row_capacity;
    size_t joinable; /* spans that are not the first of their row */
    uint64_t grain_ns;
} span_set;

int spans_add_row(span_set *set, uint32_t lane);

/* Moves the rows of `more` after those of `set`, and brings all to one grain. */
int spans_absorb(span_set *set, span_set *more);

void spans_free(span_set *set);

/* The rare part of spans_add. */
int spans_append(span_set *set, span_row *row, const span *next);

static inline void span_join(span *first, const span *next)
{
    first->end_ns = next->end_ns;
    first->slices += next->slices;
    first->busy_ns += next->busy_ns;
    if (first->phase == next->phase) {
        first->lead_ns += next->lead_ns;
    } else if (first->lead_ns >= next->lead_ns) {
        first->lead_ns -= next->lead_ns;
    } else {
        first->lead_ns = next->lead_ns - first->lead_ns;
        first->phase = next->phase;
    }
}

/* Adds a slice that follows all others of its row. */
static inline int spans_add(span_set *set, span_row *row, uint32_t phase, uint64_t start_ns,
                            uint64_t end_ns)
{
    uint64_t length = end_ns - start_ns;
    if (row->count == 0 || end_ns - row->spans[row->count - 1].start_ns >= set->grain_ns)
        return spans_append(set, row, &(span){start_ns, end_ns, 1, length, length, phase});
    span_join(&row->spans[row->count - 1], &(span){start_ns, end_ns, 1, length, length, phase});
    return 0;
}

#endif
