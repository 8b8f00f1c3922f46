/* locks THREADS PAIRS: the CPU time that is spent holding the library's locks, for each pair.
 *
 * This takes the place of libc's mutex calls. A lock that exactly one recorder takes is that
 * lane's own, and holds up no other. All the rest count, with any time in the kernel. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <tracer.h>

#include "bench.h"

enum { MAX_THREADS = 32, MAX_LOCKS = 256 };

static struct {
    pthread_mutex_t *_Atomic mutex;
    _Atomic uint64_t held_ns;
    _Atomic uint32_t recorders; /* a bit for each that took it */
} locks[MAX_LOCKS];

typedef int mutex_call(pthread_mutex_t *mutex);

static mutex_call *real_lock, *real_trylock, *real_unlock;
static _Thread_local uint64_t taken_ns[MAX_LOCKS];
static _Thread_local uint32_t own_bit;
static _Atomic unsigned started;
static uint64_t pairs_each;

static unsigned slot_of(pthread_mutex_t *mutex)
{
    unsigned slot = 0;
    for (pthread_mutex_t *found = NULL;
         !atomic_compare_exchange_strong(&locks[slot].mutex, &found, mutex) && found != mutex;
         found = NULL)
        need(++slot < MAX_LOCKS, "too many locks");
    return slot;
}

static int take(mutex_call *call, pthread_mutex_t *mutex)
{
    unsigned slot = slot_of(mutex);
    locks[slot].recorders |= own_bit;
    int result = call(mutex);
    taken_ns[slot] = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    return result;
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    return take(real_lock, mutex);
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    return take(real_trylock, mutex);
}

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    uint64_t now = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int result = real_unlock(mutex);
    unsigned slot = slot_of(mutex);
    locks[slot].held_ns += now - taken_ns[slot];
    return result;
}

static void *record(void *phase)
{
    own_bit = 1U << started++;
    for (uint64_t left = pairs_each; left > 0; left--) {
        tracer_phase_begin(phase);
        tracer_phase_end(phase);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    real_lock = dlsym(RTLD_NEXT, "pthread_mutex_lock");
    real_trylock = dlsym(RTLD_NEXT, "pthread_mutex_trylock");
    real_unlock = dlsym(RTLD_NEXT, "pthread_mutex_unlock");
    uint64_t count = count_argument(argc, argv, 1);
    need(count > 1 && count <= MAX_THREADS, "too few threads, or too many");
    pairs_each = count_argument(argc, argv, 2) / count + 1;
    tracer_t *tracer = tracer_open("trace", "");
    tracer_phase_t *phase = tracer_phase_define(tracer, "work");
    need(phase != NULL, tracer_error());

    pthread_t threads[MAX_THREADS];
    for (uint64_t i = 0; i < count; i++)
        need(pthread_create(&threads[i], NULL, record, phase) == 0, "cannot start a thread");
    for (uint64_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);

    uint64_t shared_ns = 0;
    for (unsigned slot = 0; slot < MAX_LOCKS; slot++)
        if (__builtin_popcount(locks[slot].recorders) != 1)
            shared_ns += locks[slot].held_ns;
    need(shared_ns > 0, "no lock was seen");
    printf("pair_ns %.4f\n", (double)shared_ns / (double)(count * pairs_each));
    need(tracer_close(tracer) == 0, tracer_error());
    return 0;
}
