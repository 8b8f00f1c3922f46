/* victim PROGRESS OPTIONS THREADS PAIRS: threads record, and after each call that returns they say
 * so in the shared file PROGRESS: the stage, and then a count of begins and ends for each thread.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "cases.h"

enum { STAGE, MOST_THREADS = 500 };
enum { RECORDING = 1, CLOSING, CLOSED };

static _Atomic int64_t *progress;
static pthread_barrier_t all_here;

static void *record(void *place)
{
    _Atomic int64_t *done = place;
    char name[32];
    snprintf(name, sizeof name, "t%td", done - progress - 1);
    tracer_phase_t *phase = tracer_phase_define(tracer, name);
    tracer_counter_t *ended = tracer_counter_define(tracer, name, NULL);

    if (pthread_barrier_wait(&all_here) != 0) /* one of them is told that it was the last */
        progress[STAGE] = RECORDING;

    /* An end that was lost would be made good by recovery, so a counter vouches for each. */
    for (long i = 0; i < how_many; i++) {
        tracer_phase_begin(phase);
        atomic_store_explicit(done, 2 * i + 1, memory_order_release);
        tracer_phase_end(phase);
        tracer_counter_add(ended, 1);
        atomic_store_explicit(done, 2 * i + 2, memory_order_release);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    CHECK(argc == 5);
    progress = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
    CHECK(progress != MAP_FAILED);
    long count = strtol(argv[3], NULL, 10);
    how_many = strtol(argv[4], NULL, 10);
    open_out(argv[2]);
    pthread_barrier_init(&all_here, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, record, (void *)&progress[1 + i]) == 0);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    progress[STAGE] = CLOSING;
    CHECK(tracer_close(tracer) == 0);
    progress[STAGE] = CLOSED;
    return 0;
}
