#include "stream/event.h"

const tr_kind_def tr_event_kinds[TR_EVENT_KINDS] = {
    [TR_BEGIN] = {"begin", .id = TR_PHASE_ID},
    [TR_RESUME] = {"resume", .id = TR_PHASE_ID},
    [TR_END] = {"end", .id = TR_PHASE_ID},
    [TR_ADD] = {"add", TR_METRIC_ID, TR_AMOUNT, TR_COUNTER},
    [TR_SET] = {"set", TR_METRIC_ID, TR_VALUE, TR_GAUGE},
    [TR_ANNOTATION] = {"annotation", TR_KEY_ID, .payload = TR_TEXT},
    [TR_GC] = {"gc", TR_METRIC_ID, TR_AMOUNT, TR_GC_TIME},
    [TR_UNCLOSED] = {"unclosed", .id = TR_PHASE_ID},
    [TR_STRAY_END] = {"stray_end", .id = TR_PHASE_ID},
    [TR_CLIPPED] = {"clipped", .id = TR_PHASE_ID},
    [TR_STOPPED] = {"stopped", .id = TR_PHASE_ID},
    [TR_REQUEST] = {"request", TR_STEP_ID, .payload = TR_REQUEST_NUMBER},
    [TR_SPAN_BEGIN] = {"span_begin", TR_SPAN_PATH_ID, .payload = TR_LINK},
    [TR_SPAN_ANNOTATION] = {"span_annotation", TR_KEY_ID, .payload = TR_LINK},
    [TR_SPAN_END] = {"span_end", TR_SPAN_PATH_ID, .payload = TR_LINK},
    [TR_SEND] = {"send", TR_CHANNEL_ID, .payload = TR_LINK},
    [TR_RECEIVE] = {"receive", TR_CHANNEL_ID, .payload = TR_LINK},
    [TR_COLLECTIVE] = {"collective", TR_CHANNEL_ID, .payload = TR_LINK},
};

uint32_t tr_id_count(const tr_trace *trace, tr_id_space space)
{
    switch (space) {
    case TR_PHASE_ID:
        return trace->phases.count;
    case TR_METRIC_ID:
        return trace->metrics.count;
    case TR_SPAN_PATH_ID:
        return trace->span_paths.count;
    case TR_CHANNEL_ID:
        return trace->channels.count;
    case TR_STEP_ID:
        return TRACER_COLLECTIVE_BEGUN + 1;
    case TR_KEY_ID:
        break;
    }
    return trace->keys.count;
}

bool tr_is_defined(const tr_trace *trace, tr_event_kind kind, uint32_t id)
{
    const tr_kind_def *def = &tr_event_kinds[kind];
    return id < tr_id_count(trace, def->id) &&
           (kind != TR_SPAN_ANNOTATION || trace->span_paths.count > 0) &&
           (def->id != TR_METRIC_ID || tr_metric(trace, id)->kind == def->metric);
}

tr_event tr_span_as_slice(const tr_trace *trace, uint32_t lane, const tr_event *event)
{
    if (!tr_is_link(event->kind) || !tr_is_span_row(tr_lane(trace, lane)))
        return *event;
    if (event->kind == TR_SPAN_ANNOTATION)
        return (tr_event){event->ns, TR_ANNOTATION, event->id, .text = event->link->text};
    return (tr_event){event->ns, event->kind == TR_SPAN_BEGIN ? TR_BEGIN : TR_END,
                      .id = tr_span_path(trace, event->id)->phase};
}

tr_event_kind tr_metric_event(tr_metric_kind kind)
{
    return kind == TR_COUNTER ? TR_ADD : kind == TR_GAUGE ? TR_SET : TR_GC;
}
