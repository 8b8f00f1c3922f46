/* Small arithmetic. The macros evaluate an argument twice. */
#ifndef TR_BASE_NUMBERS_H
#define TR_BASE_NUMBERS_H

#include <stdint.h>

#define TR_COUNT(array) (sizeof(array) / sizeof *(array))
#define TR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TR_MAX(a, b) ((a) > (b) ? (a) : (b))

/* A subtraction that stops at 0. */
static inline uint64_t tr_saturating_sub(uint64_t from, uint64_t amount)
{
    return from > amount ? from - amount : 0;
}

static inline double tr_share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

#endif
