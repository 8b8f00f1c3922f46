/* What -finstrument-functions calls, and what the rest of this library needs to know of that. */
#ifndef FUNCTIONS_HOOKS_H
#define FUNCTIONS_HOOKS_H

#include "guard.h"

EXPORTED void hook_enter(void *address, void *caller);
EXPORTED void hook_exit(void *address, void *caller);

/* A frame's place is its stack pointer, less one of these. An inlined function shares the stack
 * pointer of the one around it, and this tells which of them outlast a jump that lands there. */
enum {
    PLACE_OUTLASTS_LONGJMP, /* it is not inlined; no function that calls setjmp ever is */
    PLACE_OUTLASTS_CATCH,   /* inlined, and it may be the one that catches */
    PLACE_OUTLASTS_NOTHING,
};

/* The tracer that this thread's functions go to, or NULL. This opens none. */
tracer_t *hooks_tracer(void);

#endif
