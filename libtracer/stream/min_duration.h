/* Leaving short slices out of a timeline. */
#ifndef TR_STREAM_MIN_DURATION_H
#define TR_STREAM_MIN_DURATION_H

#include "stream/sink.h"

/* Passes on to `next` all but the slices that are shorter than `min_ns`. It owns `next`, even if
 * it fails, and takes NULL for a failure. The caller sets the run's min_duration_ns. */
tr_sink *tr_min_duration_filter(uint64_t min_ns, tr_sink *next);

#endif
