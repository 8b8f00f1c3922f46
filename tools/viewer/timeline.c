#include "viewer/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

typedef struct {
    tr_sink sink;
    timeline *drawn;
    const tr_trace *trace;
    uint32_t gc_counter; /* has no series: the GC lane shows the same */
    uint32_t metrics_seen;

    uint32_t lane;
    size_t first_row, row_count, depth;
    uint64_t began_ns[MAX_ROWS];
} collector;

static int begin_slice(collector *self, const tr_event *event)
{
    size_t depth = self->depth++;
    if (depth >= MAX_ROWS)
        return 0;
    self->began_ns[depth] = event->ns;
    if (depth < self->row_count)
        return 0;
    self->row_count++;
    return spans_add_row(&self->drawn->spans, self->lane);
}

static int end_slice(collector *self, const tr_event *event)
{
    size_t depth = --self->depth;
    if (depth >= MAX_ROWS) {
        self->drawn->slices_too_deep++;
        return 0;
    }
    span_set *spans = &self->drawn->spans;
    return spans_add(spans, &spans->rows[self->first_row + depth], event->id, self->began_ns[depth],
                     event->ns);
}

static int add_point(collector *self, const tr_event *event)
{
    for (; self->metrics_seen <= event->id; self->metrics_seen++)
        if (strcmp(tr_metric(self->trace, self->metrics_seen)->name, TR_GC_COUNTER) == 0)
            self->gc_counter = self->metrics_seen;
    return event->id == self->gc_counter ? 0 : series_add(&self->drawn->series, self->lane, event);
}

static int add_annotation(collector *self, const tr_event *event)
{
    timeline *drawn = self->drawn;
    size_t size = strlen(event->text);
    if (drawn->annotation_count == ANNOTATION_BUDGET ||
        size > ANNOTATION_TEXT_BUDGET - drawn->annotation_text_size) {
        drawn->annotations_left_out++;
        return 0;
    }
    const char *text = tr_arena_text(&drawn->annotation_texts, event->text);
    if (!text ||
        TR_RESERVE(drawn->annotations, drawn->annotation_capacity, drawn->annotation_count + 1) < 0)
        return -1;
    uint32_t depth = (uint32_t)TR_MIN(self->depth, MAX_ROWS);
    drawn->annotation_text_size += size;
    drawn->annotations[drawn->annotation_count++] = (annotation){
        .lane = self->lane,
        .key = event->id,
        .depth = depth,
        .owner_ns = depth > 0 ? self->began_ns[depth - 1] : event->ns,
        .ns = event->ns,
        .text = text,
    };
    return 0;
}

static int take(collector *self, const tr_event *event)
{
    if (event->kind == TR_END)
        return end_slice(self, event);
    if (event->kind == TR_BEGIN || event->kind == TR_RESUME)
        return begin_slice(self, event);
    return event->kind == TR_ANNOTATION ? add_annotation(self, event) : add_point(self, event);
}

static int start(tr_sink *sink, const tr_trace *trace)
{
    ((collector *)sink)->trace = trace;
    return 0;
}

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    collector *self = (collector *)sink;
    self->lane = lane;
    self->first_row = self->drawn->spans.row_count;
    self->row_count = 0;
    return 0;
}

static int events(tr_sink *sink, const tr_event *batch, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (take((collector *)sink, &batch[i]) < 0)
            return -1;
    return 0;
}

static void destroy(tr_sink *sink)
{
    free(sink);
}

tr_sink *timeline_sink(timeline *drawn)
{
    collector *self = tr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->sink = (tr_sink){start, begin_lane, events, NULL, NULL, destroy};
    self->drawn = drawn;
    self->gc_counter = TR_NONE;
    return &self->sink;
}

void timeline_free(timeline *drawn)
{
    spans_free(&drawn->spans);
    series_free(&drawn->series);
    free(drawn->annotations);
    tr_arena_free(&drawn->annotation_texts);
}
