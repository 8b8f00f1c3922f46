/* pairs PAIRS OPTIONS [THREADS]: each thread records that many pairs into the trace "trace". */
#include <pthread.h>
#include <tracer.h>

#include "bench.h"

enum { MAX_THREADS = 64 };

static uint64_t pairs;

static void *record(void *phase)
{
    for (uint64_t left = pairs; left > 0; left--) {
        tracer_phase_begin(phase);
        tracer_phase_end(phase);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    need(argc > 2, "usage: pairs PAIRS OPTIONS [THREADS]");
    pairs = count_argument(argc, argv, 1);
    uint64_t threads = argc > 3 ? count_argument(argc, argv, 3) : 1;
    need(threads <= MAX_THREADS, "too many threads");

    uint64_t opened = now_ns();
    tracer_t *tracer = tracer_open("trace", argv[2]);
    tracer_phase_t *phase = tracer_phase_define(tracer, "work");
    need(phase != NULL, tracer_error());

    pthread_t others[MAX_THREADS];
    uint64_t start = now_ns(), start_cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (uint64_t i = 1; i < threads; i++)
        need(pthread_create(&others[i], NULL, record, phase) == 0, "cannot start a thread");
    record(phase);
    uint64_t cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_cpu;
    for (uint64_t i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
    print_time("pair_ns", start, pairs);

    int closed = tracer_close(tracer);
    need(closed == 0, tracer_error());
    print_time("job_ns", opened, pairs);
    printf("pair_cpu_ns %.3f\n", (double)cpu / (double)pairs);
    return 0;
}
