/* Reading symbols and opening the tracer call malloc, which may itself be instrumented. */
#ifndef FUNCTIONS_GUARD_H
#define FUNCTIONS_GUARD_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* While it is set, the hooks ignore this thread. The model spares a call, and a hidden malloc. */
extern _Thread_local bool guard_is_up __attribute__((tls_model("initial-exec")));

/* What the host had before. */
typedef struct {
    sigset_t signals;
    int cancellation, error;
} guard;

/* Signals wait meanwhile, so that their handlers are recorded, and can't jump out of our code. */
static inline void guard_raise(guard *saved)
{
    sigset_t all;
    sigfillset(&all);
    saved->error = errno;
    pthread_sigmask(SIG_BLOCK, &all, &saved->signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->cancellation);
    guard_is_up = true;
}

static inline void guard_lower(const guard *saved)
{
    guard_is_up = false;
    pthread_setcancelstate(saved->cancellation, NULL);
    pthread_sigmask(SIG_SETMASK, &saved->signals, NULL);
    errno = saved->error;
}

#endif
