/* reported OPTIONS [NAME]...: a small run with one of everything that a report shows, and a phase,
 * a counter and a gauge for each NAME. */
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <tracer.h>
#include <unistd.h>

static tracer_t *tracer;

static void nap(const char *name, const char *group, unsigned milliseconds)
{
    TRACER_SCOPE(tracer_phase_define_at(tracer, name, group, "reported.c", milliseconds));
    usleep(milliseconds * 1000);
}

static void *help(void *unused)
{
    tracer_track_name(tracer_track_current(tracer), "helper");
    nap("read", "io", 3);
    return unused;
}

static void work(void)
{
    TRACER_SCOPE(tracer_phase_define(tracer, "work"));
    tracer_counter_t *bytes = tracer_counter_define(tracer, "bytes", "B");
    for (int i = 0; i < 3; i++) {
        TRACER_SCOPE(tracer_phase_define_at(tracer, "step", "core", NULL, 0));
        tracer_counter_add(bytes, 1000);
        nap("read", "io", 2);
    }
    tracer_phase_t *pause = tracer_phase_define_at(tracer, "minor", "gc", NULL, 0);
    tracer_gc_begin(pause);
    usleep(2000);
    tracer_gc_end(pause);
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    printf("%.1f\n", 0.5);
    tracer = tracer_open("trace", argv[1]);
    work();
    pthread_t helper;
    pthread_create(&helper, NULL, help, NULL);
    pthread_join(helper, NULL);

    tracer_phase_t *tiny = tracer_phase_define(tracer, "tiny [*], isn't it?");
    for (int i = 0; i < 1000; i++) {
        tracer_phase_begin(tiny);
        tracer_phase_end(tiny);
    }
    tracer_phase_end(tracer_phase_define(tracer, "never begun"));
    tracer_counter_add(tracer_counter_define(tracer, "bytes", "B"), 7);
    tracer_gauge_set(tracer_gauge_define(tracer, "load", NULL), 0.25);
    for (int i = 2; i < argc; i++) {
        TRACER_SCOPE(tracer_phase_define_at(tracer, argv[i], argv[i], argv[i], 1));
        tracer_counter_add(tracer_counter_define(tracer, argv[i], argv[i]), i);
        tracer_gauge_set(tracer_gauge_define(tracer, argv[i], NULL), i);
    }
    return tracer_close(tracer) < 0;
}
