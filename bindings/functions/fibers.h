/* The stacks that makecontext was given. Each has a track while it has functions open. */
#ifndef FUNCTIONS_FIBERS_H
#define FUNCTIONS_FIBERS_H

#include <stdbool.h>
#include <tracer.h>

/* NULL stands for a thread's own stack. One is never freed, but may come to be another. */
typedef struct fiber fiber;

/* Takes note of a stack on which a fiber is about to start. Whatever ran there before is over. */
fiber *fiber_start(tracer_t *tracer, uintptr_t low, uintptr_t high);

fiber *fiber_holding(uintptr_t address);

/* Where to keep the instruction at which it last called swapcontext. */
uintptr_t *fiber_resume_point(fiber *self);

/* Of the calling thread. */
fiber *fiber_current(void);

/* Makes it the current one, and returns whether another was. With `ended`, that other is over. */
bool fiber_switch(tracer_t *tracer, fiber *to, bool ended);

/* False once the program has been seen to switch tracks by itself. */
bool fibers_are_ours(void);

#endif
