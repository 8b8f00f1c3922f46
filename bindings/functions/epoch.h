/* After a dlclose, another function may come to live at a known address. So what was learnt about
 * an address holds for one epoch, and every dlclose starts the next. */
#ifndef FUNCTIONS_EPOCH_H
#define FUNCTIONS_EPOCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The high half counts the finished calls of dlclose, from 1; the low half, those under way. */
extern _Atomic uint64_t epoch_now;

/* In an unsettled epoch an object may go at any moment, and nothing learnt may be kept. */
static inline bool epoch_is_settled(uint64_t epoch)
{
    return (uint32_t)epoch == 0;
}

#endif
