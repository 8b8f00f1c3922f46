#include "record/thread.h"

#include <errno.h>
#include <pthread.h>

#include "base/numbers.h"

_Thread_local tr_thread tr_self;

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
