/* An event loop that hands requests to a pool of workers. docs/spans.md explains it. */
#include <pthread.h>
#include <stdio.h>
#include <tracer.h>
#include <unistd.h>

enum { WORKERS = 3, REQUESTS = 24, MOST_AT_ONCE = 6 };

typedef struct {
    unsigned id;
    tracer_span_t span;
} request;

/* A queue is a pipe of requests, and the channel that stands for it in the trace. */
typedef struct {
    int pipe[2];
    tracer_channel_t *channel;
} queue;

static tracer_t *tracer;
static tracer_phase_t *whole, *query, *compute, *reply;
static queue jobs, results;

static int put(queue *to, request item)
{
    tracer_channel_send(to->channel, item.id, sizeof item);
    return write(to->pipe[1], &item, sizeof item) == sizeof item;
}

static int take(queue *from, request *item)
{
    if (read(from->pipe[0], item, sizeof *item) != sizeof *item)
        return 0;
    tracer_channel_receive(from->channel, item->id);
    return 1;
}

static void *work(void *unused)
{
    tracer_track_name(tracer_track_current(tracer), "worker");
    for (request item; take(&jobs, &item);) {
        tracer_span_t waiting = tracer_span_begin(query, item.span);
        usleep(item.id % 8 == 7 ? 20000 : 2000); /* as if for a database */
        tracer_span_end(tracer, waiting);

        TRACER_SCOPE(compute);
        usleep(1000);
        put(&results, item);
    }
    return unused;
}

static void accept_request(unsigned id)
{
    char path[32];
    snprintf(path, sizeof path, "/items/%u", id);
    request item = {id, tracer_span_begin(whole, 0)};
    tracer_span_annotate(tracer, item.span, "path", path);
    put(&jobs, item);
}

static void run_loop(void)
{
    unsigned accepted = 0;
    request item;
    for (unsigned answered = 0; answered < REQUESTS; answered++) {
        while (accepted < REQUESTS && accepted - answered < MOST_AT_ONCE)
            accept_request(accepted++);
        if (!take(&results, &item))
            return;
        TRACER_SCOPE(reply);
        usleep(200);
        tracer_span_end(tracer, item.span);
    }
}

int main(void)
{
    tracer = tracer_open("out/pool", NULL);
    if (!tracer || pipe(jobs.pipe) < 0 || pipe(results.pipe) < 0) {
        fprintf(stderr, "cannot start: %s\n", tracer_error());
        return 1;
    }
    whole = tracer_phase_define(tracer, "request");
    query = tracer_phase_define(tracer, "query");
    compute = tracer_phase_define(tracer, "compute");
    reply = tracer_phase_define(tracer, "reply");
    jobs.channel = tracer_channel_define(tracer, "jobs");
    results.channel = tracer_channel_define(tracer, "results");

    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    run_loop();
    close(jobs.pipe[1]);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    return tracer_close(tracer) < 0;
}
