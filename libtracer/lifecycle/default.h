/* The default tracer. */
#ifndef TR_LIFECYCLE_DEFAULT_H
#define TR_LIFECYCLE_DEFAULT_H

#include "lifecycle/life.h"

/* The tracer is being closed, so it is the default no longer. The caller holds the registry's
 * lock. */
void tr_default_forget(const tracer_t *tracer);

#endif
