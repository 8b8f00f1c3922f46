/* The open tracers of the process, and what happens to them at fork and at exit. */
#ifndef TR_RECORD_REGISTRY_H
#define TR_RECORD_REGISTRY_H

#include "record/state.h"

/* Under a guard. */
void tr_registry_lock(void);
void tr_registry_unlock(void);

/* The list goes on by `next`. Without the lock, this only tells whether there is any. */
tracer_t *tr_registry_first(void);

/* The caller holds the lock for these. */
int tr_registry_prepare(void);
void tr_registry_add(tracer_t *tracer);

/* Returns whether the tracer may be freed. If not, the registry keeps it until exit. */
bool tr_registry_remove(tracer_t *tracer);

bool tr_registry_is_exiting(void);

/* ---- default.c ---- */

/* The tracer is being closed, so it is the default no longer. The caller holds the lock. */
void tr_default_forget(tracer_t *tracer);

#endif
