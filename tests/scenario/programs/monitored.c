/* monitored OPTIONS [NAME]...: a server that spends a fifth of its time in collector pauses, which
 * overlap on two threads, and has one thread that hangs. It runs until its standard input ends. */
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <tracer.h>
#include <unistd.h>

static tracer_t *tracer;
static tracer_phase_t *pause_kind;
static sem_t started;
static double pause_end;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *hang(void *unused)
{
    tracer_track_name(tracer_track_current(tracer), "worker");
    tracer_phase_begin(tracer_phase_define(tracer, "request"));
    tracer_phase_begin(tracer_phase_define(tracer, "lock"));
    sem_post(&started);
    pause();
    return unused;
}

static void *help_collect(void *unused)
{
    tracer_gc_begin(pause_kind);
    sem_post(&started);
    usleep(10000);
    tracer_gc_end(pause_kind);
    pause_end = now();
    return unused;
}

/* Returns for how long either thread was in the pause. */
static double collect(void)
{
    double begin = now();
    tracer_gc_begin(pause_kind);
    pthread_t helper;
    pthread_create(&helper, NULL, help_collect, NULL);
    sem_wait(&started);
    usleep(5000);
    tracer_gc_end(pause_kind);
    double end = now();
    pthread_join(helper, NULL);
    return (end > pause_end ? end : pause_end) - begin;
}

static void set_up(int name_count, char **names)
{
    for (unsigned line = 1; line <= 2; line++) {
        TRACER_SCOPE(tracer_phase_define_at(tracer, "load", "boot", "monitored.c", line));
        tracer_counter_add(tracer_counter_define(tracer, "read", "bytes"), 21);
    }
    tracer_gauge_set(tracer_gauge_define(tracer, "queue", NULL), 2.5);
    for (int i = 0; i < name_count; i++) {
        TRACER_SCOPE(tracer_phase_define_at(tracer, names[i], names[i], NULL, 0));
        tracer_counter_add(tracer_counter_define(tracer, names[i], names[i]), 1);
        tracer_gauge_set(tracer_gauge_define(tracer, names[i], NULL), 1);
    }
    pthread_t worker;
    pthread_create(&worker, NULL, hang, NULL);
    pthread_detach(worker);
    sem_wait(&started);
}

int main(int argc, char **argv)
{
    tracer = tracer_open("trace", argv[1]);
    double begin = now();
    pause_kind = tracer_phase_define_at(tracer, "major", "gc", NULL, 0);
    sem_init(&started, 0, 0);
    set_up(argc - 2, argv + 2);
    puts("ready");
    fflush(stdout);

    /* Each wait makes up for however long the pauses really took, and it ends only when even. */
    double paused = 0;
    for (int input_ended = 0, even = 0; !input_ended || !even;) {
        TRACER_SCOPE(tracer_phase_define(tracer, "serve"));
        paused += collect();
        int wait = (int)((begin + 5 * paused - now()) * 1000);
        struct pollfd input = {input_ended ? -1 : STDIN_FILENO, POLLIN, 0};
        input_ended |= poll(&input, 1, wait > 0 ? wait : 0);
        even = abs((int)((begin + 5 * paused - now()) * 1000)) < 50;
    }
    return tracer_finish(tracer) < 0;
}
