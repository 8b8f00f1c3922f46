/* With the option throttle: removing the calls of the hooks for functions that are off. */
#ifndef FUNCTIONS_REMOVAL_H
#define FUNCTIONS_REMOVAL_H

#include "functions.h"

/* A hook tells where it returns to, and the TRACER_FRAME_ value that it was given. An exit hook
 * that was reached by a jump, as a tail call, gives NULL for the place. */
void removal_note_enter(function *entered, const void *after_call, int status);
void removal_note_exit(function *left, const void *after_call, int status);

#endif
