/* The running total of each counter on the current lane. Both formats store totals, which is what
 * viewers expect, while the stream has amounts. Totals wrap around. */
#ifndef TR_OTF_TOTALS_H
#define TR_OTF_TOTALS_H

#include <stdint.h>

#include "base/memory.h"

/* Zeros are a start. The owner frees `rows`, and raises `lane` to set every total to 0. */
typedef struct {
    struct {
        uint64_t total, lane;
    } * rows;
    size_t capacity;
    uint64_t lane;
} tr_totals;

/* NULL on failure. */
static inline uint64_t *tr_total(tr_totals *totals, uint32_t counter)
{
    if (TR_RESERVE(totals->rows, totals->capacity, (size_t)counter + 1) < 0)
        return NULL;
    if (totals->rows[counter].lane != totals->lane) {
        totals->rows[counter].lane = totals->lane;
        totals->rows[counter].total = 0;
    }
    return &totals->rows[counter].total;
}

#endif
