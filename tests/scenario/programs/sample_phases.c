/* A program with phases of its own: 300 ms of CPU time in each of two, on each of two threads. */
#include <pthread.h>
#include <time.h>
#include <tracer.h>

static volatile unsigned long result;

static inline __attribute__((always_inline)) void burn_until(long ms)
{
    for (struct timespec now = {0}; now.tv_sec * 1000 + now.tv_nsec / 1000000 < ms;) {
        for (int i = 0; i < 100000; i++)
            result++;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    }
}

__attribute__((noinline)) void parse(void)
{
    TRACER_SITE("parse");
    burn_until(300);
}

__attribute__((noinline)) void solve(void)
{
    TRACER_SITE("solve");
    burn_until(600);
}

static void *both(void *unused)
{
    parse();
    solve();
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, both, NULL);
    both(NULL);
    return pthread_join(thread, NULL);
}
