/* server PAIRS OPTIONS: records, prints "ready", and idles until its standard input ends. */
#include <tracer.h>

#include "bench.h"

int main(int argc, char **argv)
{
    need(argc == 3, "usage: server PAIRS OPTIONS");
    uint64_t pairs = count_argument(argc, argv, 1);
    tracer_t *tracer = tracer_open("trace", argv[2]);
    tracer_phase_t *phase = tracer_phase_define(tracer, "work");
    need(phase != NULL, tracer_error());
    for (uint64_t i = 0; i < pairs; i++) {
        tracer_phase_begin(phase);
        tracer_phase_end(phase);
    }
    puts("ready");
    fflush(stdout);

    uint64_t start = now_ns(), start_cpu = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    while (getchar() != EOF)
        continue;
    uint64_t cpu = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu;
    printf("idle_share %.9f\n", (double)cpu / (double)(now_ns() - start));

    int closed = tracer_close(tracer);
    need(closed == 0, tracer_error());
    return 0;
}
