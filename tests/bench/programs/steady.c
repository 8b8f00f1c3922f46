/* steady BATCHES: equal batches of work, 30 frames deep. A batch is long enough to take some ten
 * samples, so the quickest shows what they cost without the noise of the machine. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile unsigned long result;

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

__attribute__((noinline)) void work(int depth)
{
    volatile char locals[64] = {0};
    unsigned long state = result;
    if (depth > 0)
        work(depth - 1);
    else
        for (int i = 0; i < 5000000; i++)
            state = (state ^ state >> 7) * 6364136223846793005UL + 1;
    result = state + locals[0];
}

int main(int argc, char **argv)
{
    double best_ns = 1e18;
    for (long left = argc > 1 ? atol(argv[1]) : 1; left > 0; left--) {
        double start_ns = now_ns();
        work(30);
        double took_ns = now_ns() - start_ns;
        best_ns = took_ns < best_ns ? took_ns : best_ns;
    }
    printf("target_ns %.0f\n", best_ns);
    return 0;
}
