/* Hosts that record from inside their own malloc. */
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

#include "cases.h"

static atomic_bool tracing_free, holding_lock;
static sem_t wanted, granted;

/* As if the main thread held the lock of malloc whenever another came for it. */
static void take_lock(void)
{
    if (holding_lock && gettid() != getpid()) {
        sem_post(&wanted);
        sem_wait(&granted);
    }
}

/* NOLINTBEGIN: these must be named and shaped as the C library has them */
void *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), __libc_free(void *);

void *calloc(size_t count, size_t size)
{
    take_lock();
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    take_lock();
    return __libc_realloc(block, size);
}

void free(void *block)
{
    if (tracing_free)
        pairs(a, 1);
    __libc_free(block);
}
/* NOLINTEND */

static void closes_another_trace(void)
{
    open_out(NULL);
    tracing_free = true;
    void *volatile own = malloc(1);
    free(own);
    tracer_t *other = tracer_open("other", NULL);
    pairs(tracer_phase_define(other, "B"), 1000000);
    CHECK(other && tracer_close(other) == 0);
}

/* Each time, it does what takes the library's locks: a new track needs a lane and a chunk. */
static void records_under_its_lock(void)
{
    long rounds = 0;
    CHECK(sem_init(&wanted, 0, 0) == 0 && sem_init(&granted, 0, 0) == 0);
    open_out("metrics=out.prom,skip=skipped");
    tracer_phase_begin(tracer_phase_define(tracer, "skipped"));
    holding_lock = true;
    for (time_t until = time(NULL) + 2; holding_lock; rounds++) {
        sem_wait(&wanted);
        tracer_track_begin(tracer_track_open(tracer, "new"), a);
        holding_lock = time(NULL) < until;
        sem_post(&granted);
    }
    printf("%ld\n", rounds);
    CHECK(tracer_close(tracer) == 0);
}

int main(int argc, char **argv)
{
    const test_case cases[] = {CASE(closes_another_trace), CASE(records_under_its_lock), {0}};
    return run_case(argc, argv, cases);
}
