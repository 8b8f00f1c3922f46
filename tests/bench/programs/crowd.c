/* crowd THREADS PAIRS WORK [TRACERS]: a fixed job is shared among threads that all stay alive to
 * its end, as a pool's do. Each pair has WORK turns of a loop inside it. A thread uses the tracers
 * in turn, and with none the job is untraced. The first trace is "trace". */
#include <pthread.h>
#include <tracer.h>

#include "bench.h"

enum { MAX_THREADS = 4096, MAX_TRACERS = 16 };

static uint64_t pairs_each, work, tracer_count;
static tracer_phase_t *phases[MAX_TRACERS];
static pthread_barrier_t barrier;

static void *do_share(void *unused)
{
    pthread_barrier_wait(&barrier);
    for (uint64_t left = pairs_each, turn = 0; left > 0; left--) {
        tracer_phase_begin(phases[turn]);
        for (uint64_t i = work; i > 0; i--)
            __asm__ volatile("");
        tracer_phase_end(phases[turn]);
        turn = turn + 1 < tracer_count ? turn + 1 : 0;
    }
    pthread_barrier_wait(&barrier);
    return unused;
}

static void print_cpu_time(const char *name, uint64_t pairs)
{
    printf("%s %.3f\n", name, (double)clock_ns(CLOCK_PROCESS_CPUTIME_ID) / (double)pairs);
}

int main(int argc, char **argv)
{
    static pthread_t threads[MAX_THREADS];
    uint64_t count = count_argument(argc, argv, 1);
    tracer_count = argc > 4 ? count_argument(argc, argv, 4) : 1;
    need(count > 0 && count <= MAX_THREADS && tracer_count <= MAX_TRACERS, "bad arguments");
    pairs_each = (count_argument(argc, argv, 2) + count - 1) / count;
    work = count_argument(argc, argv, 3);

    tracer_t *tracers[MAX_TRACERS] = {0};
    for (unsigned i = 0; i < tracer_count; i++) {
        char base[32];
        snprintf(base, sizeof base, "other-%u", i);
        tracers[i] = tracer_open(i == 0 ? "trace" : base, "");
        phases[i] = tracer_phase_define(tracers[i], "work");
        need(phases[i] != NULL, tracer_error());
    }

    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (uint64_t i = 0; i < count; i++)
        need(pthread_create(&threads[i], NULL, do_share, NULL) == 0, "cannot start a thread");
    for (uint64_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    print_cpu_time("pair_cpu_ns", count * pairs_each);

    uint64_t closing = now_ns();
    for (unsigned i = 0; i < tracer_count; i++)
        need(tracer_close(tracers[i]) == 0, tracer_error());
    print_time("lane_close_ns", closing, count);
    print_cpu_time("job_cpu_ns", count * pairs_each);
    printf("pairs %llu\n", (unsigned long long)count * pairs_each);
    return 0;
}
