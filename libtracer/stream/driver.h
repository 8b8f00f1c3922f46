/* The one driver of the event stream. Closing, recovering, converting, merging and reporting are
 * each a source connected to a sink. */
#ifndef TR_STREAM_DRIVER_H
#define TR_STREAM_DRIVER_H

#include "stream/sink.h"
#include "stream/source.h"

/* Plays a source, once, into a sink, on as many threads as there are cores and lanes to use. */
int tr_connect(tr_source *source, tr_sink *sink);

#endif
