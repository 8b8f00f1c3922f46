#include "record/thread.h"

#include <errno.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/os.h"
#include "base/own_stack.h"

TR_THREAD_LOCAL tr_thread tr_self;

tr_guard tr_guard_begin(void)
{
    tr_guard guard = {.busy = tr_self.busy, .errno_before = errno};
    if (guard.busy != TR_IN_LIBRARY) {
        tr_os_hold_signals(&guard.signals);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancellation);
        tr_self.busy = TR_IN_LIBRARY;
        guard.since_ns = tr_clock_ns();
    }
    return guard;
}

void tr_guard_end(const tr_guard *guard)
{
    int saved = errno;
    if (guard->busy != TR_IN_LIBRARY)
        tr_self.guarded_ns += tr_saturating_sub(tr_clock_ns(), guard->since_ns);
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

void tracer_call_unrecorded(void (*work)(void *), void *context)
{
    if (!work)
        return;
    tr_guard guard = tr_guard_begin();
    tr_call_on_own_stack(work, context);
    tr_guard_end_quietly(&guard);
}
