/* Which base a tracer writes to. */
#ifndef TR_LIFECYCLE_BASE_H
#define TR_LIFECYCLE_BASE_H

#include "lifecycle/life.h"

/* Takes the base that `name` means, or that TRACER_BASE does if it is NULL or empty. */
int tr_choose_base(tr_life *life, const char *name);

/* Moves to a base that only this process has: BASE.PID, or a fresh %u. */
int tr_take_own_base(tr_life *life);

#endif
