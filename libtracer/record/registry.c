#include "record/registry.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/os.h"
#include "record/crew.h"
#include "record/thread.h"
#include "record/track.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tracer_t *_Atomic open_tracers;
static tracer_t *retired; /* closed, but once the default */
static atomic_bool exiting;
static pid_t pid; /* that the handlers know of; a child made behind their back differs */

void tr_registry_lock(void)
{
    pthread_mutex_lock(&lock);
}

void tr_registry_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

tracer_t *tr_registry_first(void)
{
    return open_tracers;
}

bool tr_registry_is_exiting(void)
{
    return exiting;
}

void tr_registry_add(tracer_t *tracer)
{
    tracer->next = open_tracers;
    open_tracers = tracer;
}

bool tr_registry_remove(tracer_t *tracer)
{
    if (exiting) /* finish_at_exit is walking the list */
        return false;
    if (open_tracers == tracer)
        open_tracers = tracer->next;
    for (tracer_t *before = open_tracers; before; before = before->next)
        if (before->next == tracer)
            before->next = tracer->next;
    if (!tracer->was_default)
        return true;
    tracer->next = retired;
    retired = tracer;
    return false;
}

/* ---- fork ---- */

static tr_guard fork_guard; /* under the lock */

static void before_fork(void)
{
    tr_guard guard = tr_guard_begin();
    tr_registry_lock();
    fork_guard = guard;
    tr_crew_halt();
    for (tracer_t *tracer = open_tracers; tracer; tracer = tracer->next) {
        pthread_mutex_lock(&tracer->ledger_lock);
        pthread_mutex_lock(&tracer->lock);
        pthread_mutex_lock(&tracer->pool.lock);
        pthread_mutex_lock(&tracer->journal.lock);
    }
}

static void unlock_tracer(tracer_t *tracer)
{
    pthread_mutex_unlock(&tracer->journal.lock);
    pthread_mutex_unlock(&tracer->pool.lock);
    pthread_mutex_unlock(&tracer->lock);
    pthread_mutex_unlock(&tracer->ledger_lock);
}

static void end_fork(void)
{
    tr_guard guard = fork_guard;
    tr_registry_unlock();
    tr_guard_end(&guard);
}

static void after_fork_in_parent(void)
{
    for (tracer_t *tracer = open_tracers; tracer; tracer = tracer->next)
        unlock_tracer(tracer);
    tr_crew_resume();
    end_fork();
}

/* The child lets go of the parent's journal, and makes its own at its first event. Until then it
 * stays away from malloc, which another of the host's threads may have held at the fork. */
static void inherit(tracer_t *tracer)
{
    bool goes_on = tracer->state <= TR_FORKED;
    uint32_t paused = goes_on ? tracer->header->paused : 1;
    tracer->gc_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    tracer->header = tracer->spare_header;
    tracer->header->paused = paused;
    tracer->state = goes_on ? TR_FORKED : TR_FINISHED;
    tracer->started = tr_clock_instant(tracer->cycles);
    tracer->options.metrics = "";
    tracer->failure.code = 0;
    tracer->joinable = false;
    tracer->done = true;
    tr_tracks_inherit(tracer);
    if (fork_guard.busy > TR_IN_LIBRARY) /* a handler forked, and a recording call will go on */
        tr_journal_abandon(&tracer->journal);
    tr_release_journal(tracer);
}

static void after_fork_in_child(void)
{
    pid = getpid();
    tr_crew_forget();
    for (tracer_t *tracer = open_tracers; tracer; tracer = tracer->next) {
        unlock_tracer(tracer);
        inherit(tracer);
    }
    for (tracer_t *tracer = retired; tracer; tracer = tracer->next)
        tracer->lock = tracer->ledger_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    end_fork();
}

/* The host's malloc may record, but what we allocate is not the program's doing. */
static void mark_own_thread(void)
{
    tr_self.busy = TR_IN_LIBRARY;
}

int tr_registry_prepare(void)
{
    if (pid == 0) {
        tr_os_thread_prologue = mark_own_thread;
        if (pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0)
            return tr_fail_memory();
    }
    pid = getpid();
    return 0;
}

/* Handlers that are registered first run innermost, so the host's own may use the library. Those of
 * a replaced malloc must be further in still, and its first use registers them. */
__attribute__((constructor(101))) static void prepare_early(void)
{
    void *volatile first_use = malloc(1);
    free(first_use);
    tr_registry_prepare();
}

/* ---- exit ---- */

/* A destructor of this priority runs after the program's atexit handlers and its own destructors,
 * so what those record is in the trace. */
__attribute__((destructor(101))) static void finish_at_exit(void)
{
    exiting = true;
    if (!open_tracers || pid != getpid())
        return;

    /* Under a guard, exit was called from within the library, by the host's malloc or its handler
     * of a fault. Locks may be held, so the journal is left to be recovered. */
    if (tr_self.busy == TR_IN_LIBRARY)
        return;

    tr_guard guard = tr_guard_begin();
    tr_registry_lock();
    tracer_t *first = open_tracers;
    tr_registry_unlock();
    tr_guard_end(&guard);

    for (tracer_t *tracer = first; tracer; tracer = tracer->next)
        if (!tracer->told && tracer_finish(tracer) < 0)
            tr_error_announce();
}
