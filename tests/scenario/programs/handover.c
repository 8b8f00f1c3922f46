/* handover OPTIONS: two threads pass spans through a short queue, with no lock between them. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <tracer.h>

#include "scenes.h"

enum { JOBS = 200000, SLOTS = 64 };

static tracer_t *tracer;
static tracer_channel_t *channel;
static _Atomic tracer_span_t slots[SLOTS];

static void *consume(void *step)
{
    for (int i = 0; i < JOBS; i++) {
        tracer_span_t job;
        while (!(job = slots[i % SLOTS]))
            sched_yield();
        tracer_span_t child = tracer_span_begin(step, job);
        tracer_span_end(tracer, job);
        tracer_channel_receive(channel, i % SLOTS);
        slots[i % SLOTS] = 0;
        tracer_span_end(tracer, child);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t consumer;
    EXPECT(argc == 2 && (tracer = tracer_open("out", argv[1])));
    channel = tracer_channel_define(tracer, "queue");
    tracer_phase_t *job = tracer_phase_define(tracer, "job");
    EXPECT(pthread_create(&consumer, NULL, consume, tracer_phase_define(tracer, "step")) == 0);
    for (int i = 0; i < JOBS; i++) {
        while (slots[i % SLOTS])
            sched_yield();
        tracer_channel_send(channel, i % SLOTS, 1);
        slots[i % SLOTS] = tracer_span_begin(job, 0);
    }
    pthread_join(consumer, NULL);
    EXPECT(tracer_close(tracer) == 0);
    return 0;
}
