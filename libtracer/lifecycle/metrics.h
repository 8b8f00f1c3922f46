/* The file of the option `metrics`. */
#ifndef TR_LIFECYCLE_METRICS_H
#define TR_LIFECYCLE_METRICS_H

#include "lifecycle/life.h"

/* Replaces it. This calls malloc. */
int tr_write_metrics(tr_life *life);

#endif
