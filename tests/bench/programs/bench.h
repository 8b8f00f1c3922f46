/* What the benchmarks' programs share. Each prints its figures as lines of "NAME NUMBER". */
#ifndef BENCH_H
#define BENCH_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define BENCH_HELPER __attribute__((no_instrument_function, unused)) static inline

BENCH_HELPER uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

BENCH_HELPER uint64_t now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

BENCH_HELPER uint64_t cycles(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#else
    return now_ns();
#endif
}

/* The floor: all that a begin and an end cannot do without. */
BENCH_HELPER void bare_pair(void)
{
    __asm__ volatile("" : : "r"(cycles()));
    __asm__ volatile("" : : "r"(cycles()));
}

BENCH_HELPER void need(int condition, const char *otherwise)
{
    if (!condition) {
        fprintf(stderr, "%s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

BENCH_HELPER uint64_t count_argument(int argc, char **argv, int index)
{
    need(index < argc, "too few arguments");
    return strtoull(argv[index], NULL, 10);
}

/* Prints the time since `start_ns`, for each of `count`. */
BENCH_HELPER void print_time(const char *name, uint64_t start_ns, uint64_t count)
{
    printf("%s %.3f\n", name, (double)(now_ns() - start_ns) / (double)count);
}

#endif
