/* The background thread: it empties chunks while it keeps up, saves checkpoints, and at last
 * writes the trace. Recording never waits for it. */
#ifndef TR_LIFECYCLE_BACKGROUND_H
#define TR_LIFECYCLE_BACKGROUND_H

#include "lifecycle/life.h"

int tr_background_start(tr_life *life);

/* Ends recording, after which the thread writes the trace. The caller holds a guard. */
void tr_stop(tr_life *life);

/* Waits until it has, or writes the trace itself if there is no thread. The caller holds no guard,
 * since that may take long. */
void tr_background_await(tr_life *life);

#endif
