#include "guard.h"

THREAD_LOCAL bool guard_is_up;

typedef struct {
    void (*work)(void *);
    void *context;
} guarded;

static void call(void *context)
{
    const guarded *self = context;
    guard_is_up = true;
    self->work(self->context);
    guard_is_up = false;
}

void guard_call(void (*work)(void *), void *context)
{
    tracer_call_unrecorded(call, &(guarded){work, context});
}
