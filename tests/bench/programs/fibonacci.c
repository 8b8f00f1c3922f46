/* fibonacci N: the doubly recursive kind, with a site in each call. */
#include <tracer.h>

#include "bench.h"

/* The barriers keep every call a real one, so that the untraced build does the same work. */
__attribute__((noinline)) static uint64_t fibonacci(uint64_t n)
{
    TRACER_SITE("fibonacci");
    __asm__ volatile("");
    uint64_t result = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    __asm__ volatile("" : "+r"(result));
    return result;
}

int main(int argc, char **argv)
{
    uint64_t n = count_argument(argc, argv, 1);
    tracer_default();
    uint64_t start = now_ns();
    uint64_t result = fibonacci(n);
    print_time("run_ns", start, 1);
    printf("result %llu\n", (unsigned long long)result);
    return 0;
}
