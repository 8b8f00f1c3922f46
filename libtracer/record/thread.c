#include "record/thread.h"

#include <errno.h>

#include "base/memory.h"
#include "base/os.h"
#include "record/registry.h"
#include "record/track.h"

_Thread_local tr_thread tr_self;

/* A signal handler that left by longjmp leaves its thread marked busy. A true interruption runs
 * below the interrupted call and the kernel's signal frame, or else on the alternate stack. */
static bool was_abandoned(uintptr_t busy, uintptr_t here)
{
    enum { LEAST_SIGNAL_FRAME = 512 };
    stack_t alternate;
    return here + LEAST_SIGNAL_FRAME > busy && sigaltstack(NULL, &alternate) == 0 &&
           !(alternate.ss_flags & SS_ONSTACK);
}

static tracer_track_t *find_current_track(tracer_t *tracer)
{
    tracer_track_t *own = tr_own_track(tracer, true);
    if (!own)
        return NULL;
    tr_self.serial = 0;
    atomic_signal_fence(memory_order_seq_cst); /* a handler that longjmps leaves no wrong pair */
    tr_self.track = own->current;
    atomic_signal_fence(memory_order_seq_cst);
    tr_self.serial = tracer->serial;
    return own->current;
}

tracer_track_t *tr_enter(tracer_t *tracer, tracer_track_t *track)
{
    if (tr_self.busy == TR_IN_LIBRARY)
        return NULL; /* an instrumented malloc, called by us: not the program's own event */
    if (tr_self.busy && was_abandoned(tr_self.busy, (uintptr_t)__builtin_dwarf_cfa()))
        tr_leave();
    if (tr_try_enter()) {
        if (!track)
            track = tr_self.serial == tracer->serial ? tr_self.track : find_current_track(tracer);
        if (track && track->tracer == tracer)
            return track;
        tr_leave();
    }
    tr_count_lost(tracer);
    return NULL;
}

tr_guard tr_guard_begin(void)
{
    /* The host's own handlers must still hear of faults, such as a stack overflow. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    tr_guard guard = {.busy = tr_self.busy, .errno_before = errno};
    sigset_t held;
    sigfillset(&held);
    for (size_t i = 0; i < TR_COUNT(faults); i++)
        sigdelset(&held, faults[i]);
    if (guard.busy != TR_IN_LIBRARY) {
        pthread_sigmask(SIG_BLOCK, &held, &guard.signals);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancellation);
    }
    tr_self.busy = TR_IN_LIBRARY;
    return guard;
}

void tr_guard_end(const tr_guard *guard)
{
    int saved = errno;
    tr_self.busy = guard->busy;
    if (guard->busy != TR_IN_LIBRARY) {
        pthread_setcancelstate(guard->cancellation, NULL);
        pthread_sigmask(SIG_SETMASK, &guard->signals, NULL);
    }
    errno = saved;
}

void tr_guard_end_quietly(const tr_guard *guard)
{
    errno = guard->errno_before;
    tr_guard_end(guard);
}

/* The key's only use is its destructor, which tells of the thread's end. */
static pthread_key_t ending;
static bool have_ending;

static void close_own_track(tracer_t *tracer)
{
    tracer_track_t *track = tr_own_track(tracer, false);
    if (track)
        tr_track_close(track);
}

static void end_thread(void *unused)
{
    (void)unused;
    tr_guard guard = tr_guard_begin();
    tr_registry_lock();
    for (tracer_t *tracer = tr_registry_first(); tracer; tracer = tracer->next)
        close_own_track(tracer);
    tr_registry_unlock();
    tr_self = (tr_thread){.busy = TR_IN_LIBRARY};
    tr_guard_end_quietly(&guard);
}

static void make_key(void)
{
    have_ending = pthread_key_create(&ending, end_thread) == 0;
}

static tracer_track_t *make_own_track(tracer_t *tracer)
{
    static _Atomic uint64_t threads;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (tr_self.id == 0) {
        tr_self.id = ++threads;
        pthread_once(&once, make_key);
        if (have_ending)
            pthread_setspecific(ending, &tr_self);
    }
    tracer_track_t *track = tr_track_open(tracer, tr_os_thread_name().text, tr_self.id);
    if (!track)
        tr_give_up(tracer);
    return track;
}

static tracer_track_t *search_own_track(tracer_t *tracer)
{
    pthread_mutex_lock(&tracer->lock);
    tracer_track_t *track = tracer->newest_track;
    while (track && track->owner != tr_self.id)
        track = track->older;
    pthread_mutex_unlock(&tracer->lock);
    return track;
}

tracer_track_t *tr_own_track(tracer_t *tracer, bool make)
{
    for (int i = 0; i < TR_TRACERS_KNOWN; i++)
        if (tr_self.own[i].serial == tracer->serial)
            return tr_self.own[i].track;
    if (tracer->state >= TR_FAILED)
        return NULL;

    tr_guard guard = tr_guard_begin();
    tracer_track_t *track =
        tr_self.tracers_met > TR_TRACERS_KNOWN ? search_own_track(tracer) : NULL;
    if (!track && make)
        track = make_own_track(tracer);
    if (track) {
        unsigned place = tr_self.tracers_met++ % TR_TRACERS_KNOWN;
        tr_self.own[place].serial = tracer->serial;
        tr_self.own[place].track = track;
    }
    tr_guard_end_quietly(&guard);
    return track;
}
