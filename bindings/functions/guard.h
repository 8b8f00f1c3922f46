/* Reading symbols needs a deep stack. It also calls malloc, which may itself be instrumented. */
#ifndef FUNCTIONS_GUARD_H
#define FUNCTIONS_GUARD_H

#include <stdbool.h>
#include <tracer.h>

/* While it is set, the hooks ignore this thread. The model spares a call, and a hidden malloc; musl
 * has no such malloc, and refuses the model under dlopen. */
#ifdef __GLIBC__
__attribute__((tls_model("initial-exec")))
#endif
extern _Thread_local bool guard_is_up;

/* As tracer_call_unrecorded, with that set. */
void guard_call(void (*work)(void *), void *context);

#endif
