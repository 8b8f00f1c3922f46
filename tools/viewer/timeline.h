/* The whole timeline in rough, in bounded memory: what the page draws until it has the tiles. */
#ifndef TOOLS_VIEWER_TIMELINE_H
#define TOOLS_VIEWER_TIMELINE_H

#include "stream/sink.h"
#include "viewer/series.h"
#include "viewer/spans.h"

/* Zeros are an empty one. */
typedef struct {
    span_set spans;
    series_set series;
    uint64_t slices_too_deep, spans_crowded_out;
} timeline;

/* Fills `drawn`, which the caller frees whether or not the stream finished. */
tr_sink *timeline_sink(timeline *drawn);
void timeline_free(timeline *drawn);

#endif
