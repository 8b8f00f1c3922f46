/* Reading symbols needs a deep stack. It also calls malloc, which may itself be instrumented. */
#ifndef FUNCTIONS_GUARD_H
#define FUNCTIONS_GUARD_H

#include <stdbool.h>
#include <tracer.h>

/* The model spares a call, and a hidden malloc; musl has no such malloc, and refuses the model
 * under dlopen. */
#ifdef __GLIBC__
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define THREAD_LOCAL _Thread_local
#endif

#define EXPORTED __attribute__((visibility("default")))

/* While it is set, the hooks ignore this thread. */
extern THREAD_LOCAL bool guard_is_up;

/* As tracer_call_unrecorded, with that set. */
void guard_call(void (*work)(void *), void *context);

#endif
