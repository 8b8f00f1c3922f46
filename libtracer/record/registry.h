/* The open tracers of the process. */
#ifndef TR_RECORD_REGISTRY_H
#define TR_RECORD_REGISTRY_H

#include "record/tracer.h"

/* Under a guard. */
void tr_registry_lock(void);
void tr_registry_unlock(void);

/* The list goes on by `next`. Without the lock, this only tells whether there is any. */
tracer_t *tr_registry_first(void);

/* The caller holds the lock for these. Adding gives the tracer its index. */
void tr_registry_add(tracer_t *tracer);
void tr_registry_remove(tracer_t *tracer);

/* While this stays the same, no tracer has been freed. */
extern _Atomic uint32_t tr_registry_removals;

#endif
