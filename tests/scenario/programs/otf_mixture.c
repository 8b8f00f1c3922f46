/* otf_mixture BASE OPTIONS STEPS: one of everything that a trace can hold, on two threads. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracer.h>
#include <unistd.h>

static tracer_t *tracer;

static void *help(void *unused)
{
    tracer_track_name(tracer_track_current(tracer), "helper");
    TRACER_SCOPE(tracer_phase_define(tracer, "say \"hi\"\n\xff"));
    tracer_counter_add(tracer_counter_define(tracer, "bytes", "B"), 1000);
    return unused;
}

static void step(long number)
{
    TRACER_SCOPE(tracer_phase_define_at(tracer, "step", "solver", "solver.c", 12));
    tracer_counter_add(tracer_counter_define(tracer, "bytes", "B"), 10);
    tracer_gauge_set(tracer_gauge_define(tracer, "level", NULL), (double)number / 2);
    tracer_annotate(tracer, "parity", number % 2 ? "odd" : "even");
}

static void run(long steps)
{
    TRACER_SCOPE(tracer_phase_define(tracer, "run"));
    for (long number = 0; number < steps; number++)
        step(number);
    for (int i = 0; i < 3; i++) {
        TRACER_SCOPE(tracer_phase_define(tracer, "sleep"));
        usleep(5000);
    }
    pthread_t helper;
    if (pthread_create(&helper, NULL, help, NULL) == 0)
        pthread_join(helper, NULL);
}

int main(int argc, char **argv)
{
    tracer = argc == 4 ? tracer_open(argv[1], argv[2]) : NULL;
    if (tracer)
        run(strtol(argv[3], NULL, 10));
    if (tracer && tracer_close(tracer) == 0)
        return 0;
    fprintf(stderr, "%s\n", tracer_error());
    return 1;
}
