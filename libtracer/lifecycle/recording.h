/* One process's recording: its journal, drain and background thread. */
#ifndef TR_LIFECYCLE_RECORDING_H
#define TR_LIFECYCLE_RECORDING_H

#include "lifecycle/life.h"

/* No other thread may use the tracer's locked part. */
int tr_start(tr_life *life);

/* The `start_in_child` of a tracer's settings. */
void tr_start_in_child(tracer_t *tracer);

/* Frees what tr_start made, once no thread can be using it. */
void tr_release(tr_life *life);

#endif
