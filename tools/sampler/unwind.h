/* From a snapshot to its stack: by the unwind tables, and by frame pointers where they fail. */
#ifndef TOOLS_SAMPLER_UNWIND_H
#define TOOLS_SAMPLER_UNWIND_H

#include "sampler/space.h"
#include "sampler/stack.h"

/* Replaces the frames of `stack`. One that cannot be completed is no failure. */
int unwind(address_space *space, snapshot *thread, call_stack *stack);

#endif
