/* What the page can draw of a trace's events, however many they are. */
#ifndef TOOLS_VIEWER_TIMELINE_H
#define TOOLS_VIEWER_TIMELINE_H

#include "stream/sink.h"
#include "viewer/series.h"
#include "viewer/spans.h"

enum { MAX_ROWS = 256, ANNOTATION_BUDGET = 50000, ANNOTATION_TEXT_BUDGET = 2 << 20 };

typedef struct {
    uint32_t lane;
    uint32_t depth;    /* how many rows of slices were open */
    uint64_t owner_ns; /* when the innermost of those began */
    uint64_t ns;
    const char *key, *text;
} annotation;

/* Zeros are an empty one. */
typedef struct {
    span_set spans;
    series_set series;
    annotation *annotations;
    size_t annotation_count, annotation_capacity, annotation_text_size;
    tr_arena annotation_texts;
    uint64_t slices_too_deep, annotations_left_out, spans_crowded_out;
} timeline;

/* Fills `drawn`, which the caller frees whether or not the stream finished. */
tr_sink *timeline_sink(timeline *drawn);
void timeline_free(timeline *drawn);

#endif
