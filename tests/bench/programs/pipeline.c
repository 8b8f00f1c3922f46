/* Usage: pipeline EVENTS. Records about that many events at "trace", in the shape of a real
 * program: four threads, eighteen phases in five groups, six levels, a counter and a gauge. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <tracer.h>

enum { THREADS = 4, PHASES = 18, LEVELS = 6 };

static tracer_phase_t *phases[PHASES];
static tracer_counter_t *items;
static tracer_gauge_t *load;
static long events_a_thread;

static void *wander(void *seed)
{
    unsigned short state[3] = {*(unsigned short *)seed};
    tracer_phase_t *open[LEVELS];
    size_t depth = 0;
    for (long event = 0; event < events_a_thread; event++) {
        long choice = nrand48(state) >> 4;
        if (event % 64 == 0) {
            tracer_counter_add(items, choice % 100);
        } else if (event % 1024 == 1) {
            tracer_gauge_set(load, (double)(choice % 1000));
        } else if (depth == LEVELS || (depth > 0 && choice % 5 < 2)) {
            tracer_phase_end(open[--depth]);
        } else {
            open[depth] = phases[depth * (PHASES / LEVELS) + (size_t)(choice / 5 % 3)];
            tracer_phase_begin(open[depth++]);
        }
    }
    while (depth > 0)
        tracer_phase_end(open[--depth]);
    return NULL;
}

int main(int argc, char **argv)
{
    static const char *const groups[] = {"read", "check", "optimize", "emit", "runtime"};
    tracer_t *tracer = argc == 2 ? tracer_open("trace", NULL) : NULL;
    if (!tracer)
        return EXIT_FAILURE;
    events_a_thread = strtol(argv[1], NULL, 10) / THREADS;
    items = tracer_counter_define(tracer, "items", NULL);
    load = tracer_gauge_define(tracer, "load", NULL);
    for (unsigned i = 0; i < PHASES; i++) {
        char name[16];
        snprintf(name, sizeof name, "pass_%u", i);
        phases[i] = tracer_phase_define_at(tracer, name, groups[i % 5], "pipeline.c", i + 1);
    }

    pthread_t threads[THREADS];
    unsigned short seeds[THREADS] = {1, 2, 3, 4};
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, wander, &seeds[i]) != 0)
            return EXIT_FAILURE;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return tracer_close(tracer) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
