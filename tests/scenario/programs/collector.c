/* Two threads whose pauses overlap, and together take a fifth of the time. It prints the overhead
 * of the whole run and of the last two seconds or so, and goes on until its input ends. */
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

#include "cases.h"

static sem_t begin, begun, end, ended;
static double pause_end;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void *outlast_each_pause(void *major)
{
    while (sem_wait(&begin) == 0) {
        tracer_gc_begin(major);
        sem_post(&begun);
        sem_wait(&end);
        usleep(500);
        tracer_gc_end(major);
        pause_end = now();
        sem_post(&ended);
    }
    return NULL;
}

/* Returns how long the pause took, which on a busy machine is more than was meant. */
static double collect(tracer_phase_t *minor)
{
    double start = now();
    tracer_gc_begin(minor);
    usleep(500);
    sem_post(&begin);
    sem_wait(&begun);
    usleep(1000);
    tracer_gc_end(minor);
    sem_post(&end);
    sem_wait(&ended);
    return pause_end - start;
}

int main(void)
{
    pthread_t thread;
    CHECK(!(sem_init(&begin, 0, 0) | sem_init(&begun, 0, 0) | sem_init(&end, 0, 0) |
            sem_init(&ended, 0, 0)));
    open_out(NULL);
    double start = now();
    double paused = 0;
    tracer_phase_t *minor = tracer_phase_define(tracer, "minor");
    tracer_phase_begin(tracer_phase_define(tracer, "main"));
    CHECK(pthread_create(&thread, NULL, outlast_each_pause, tracer_phase_define(tracer, "major")) ==
          0);

    double window_start = 0;
    for (int told = 0;;) {
        paused += collect(minor);
        while (now() - start < 5 * paused)
            usleep(200);
        /* After a stall the share is a fifth only once it has been made up for. */
        double time = now();
        if (time - start > 5 * paused + 0.005)
            continue;
        if (window_start == 0 && time - start > 0.5)
            window_start = time;
        if (window_start > 0 && time - window_start > 2 && !told++) {
            printf("%f %f\n", tracer_gc_overhead(tracer, 0),
                   tracer_gc_overhead(tracer, time - window_start));
            fflush(stdout);
        }
        if (poll(&(struct pollfd){.events = POLLIN}, 1, 0) != 0)
            break;
    }
    return tracer_close(tracer) != 0;
}
