/* Making a tracer, and freeing it. */
#ifndef TR_LIFECYCLE_OPEN_H
#define TR_LIFECYCLE_OPEN_H

#include "lifecycle/life.h"

/* As tracer_open, under the registry's lock. With `yielding`, a base in use becomes BASE.PID. */
tracer_t *tr_open(const char *base, const char *options, bool yielding);

void tr_life_free(tr_life *life);

#endif
