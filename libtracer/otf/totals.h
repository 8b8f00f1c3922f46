/* The running total of each counter on one lane. Both formats store totals, which is what viewers
 * expect, while the stream has amounts. Totals wrap around. */
#ifndef TR_OTF_TOTALS_H
#define TR_OTF_TOTALS_H

#include <stdint.h>

#include "base/memory.h"

/* Zeros are a start. The owner frees `of_metric`. */
typedef struct {
    uint64_t *of_metric;
    size_t capacity;
} tr_totals;

/* NULL on failure. */
static inline uint64_t *tr_total(tr_totals *totals, uint32_t counter)
{
    if (TR_RESERVE(totals->of_metric, totals->capacity, (size_t)counter + 1) < 0)
        return NULL;
    return &totals->of_metric[counter];
}

#endif
