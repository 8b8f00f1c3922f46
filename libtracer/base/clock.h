/* Time is nanoseconds of the monotonic clock. Recording reads the cheaper cycle counter. */
#ifndef TR_BASE_CLOCK_H
#define TR_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/hints.h"

uint64_t tr_clock_ns(void);

/* What to add to the monotonic clock to get nanoseconds since 1970. */
int64_t tr_clock_wall_offset(void);

static inline uint64_t tr_clock_cycles(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
#else
    return tr_clock_ns();
#endif
}

/* Ticks are cycles, or else nanoseconds. */
static inline uint64_t tr_clock_ticks(bool cycles)
{
    return TR_LIKELY(cycles) ? tr_clock_cycles() : tr_clock_ns();
}

/* One moment, on both clocks. */
typedef struct {
    uint64_t ticks, ns;
} tr_instant;

tr_instant tr_clock_instant(bool cycles);

/* The CPU time of the calling thread. */
uint64_t tr_clock_cpu_ns(void);

#endif
