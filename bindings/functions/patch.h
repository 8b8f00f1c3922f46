/* Changing the program's instructions while other threads may be running them. One thread at a time
 * may call these. */
#ifndef FUNCTIONS_PATCH_H
#define FUNCTIONS_PATCH_H

#include "machine.h"

/* These two return how many instructions they changed, or -1 if the system forbids it. */

/* Makes the call of `hook` that returns to `after` do nothing. */
int patch_call(const object *home, uintptr_t after, hook_function *hook, patch *made);

/* Makes the jumps to `hook` in that code return at once. */
int patch_tail_calls(const object *home, uintptr_t start, size_t size, hook_function *hook);

void patch_undo(const object *home, const patch *made);

#endif
