#include <stdlib.h>

#include "base/memory.h"
#include "stream/filters.h"

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    tr_window *window = (tr_window *)sink;
    window->lane = lane;
    window->lane_begun = false;
    window->place = TR_BEFORE;
    window->depth = 0;
    for (size_t i = 0; i < window->gauges_capacity; i++)
        window->gauges[i] = (tr_event){0};
    return 0;
}

/* A lane with nothing in the window is never begun. */
static int pass(tr_window *window, const tr_event *events, size_t count)
{
    if (count == 0)
        return 0;
    if (!window->lane_begun && tr_sink_begin_lane(window->next, window->lane) < 0)
        return -1;
    window->lane_begun = true;
    return window->next->events(window->next, events, count);
}

static int follow(tr_window *window, const tr_event *event)
{
    if (event->kind == TR_END) {
        window->depth--;
    } else if (event->kind < TR_END) {
        if (TR_RESERVE(window->open, window->open_capacity, window->depth + 1) < 0)
            return -1;
        window->open[window->depth++] = *event;
    } else if (event->kind == TR_SET && window->place == TR_BEFORE) {
        if (TR_RESERVE(window->gauges, window->gauges_capacity, event->id + 1) < 0)
            return -1;
        window->gauges[event->id] = *event;
    }
    return 0;
}

static int enter(tr_window *window)
{
    window->place = TR_INSIDE;
    for (size_t i = 0; i < window->gauges_capacity; i++) {
        window->gauges[i].ns = window->from_ns;
        if (window->gauges[i].kind == TR_SET && pass(window, &window->gauges[i], 1) < 0)
            return -1;
    }
    for (size_t i = 0; i < window->depth; i++)
        window->open[i].ns = window->from_ns;
    return pass(window, window->open, window->depth);
}

static int leave(tr_window *window)
{
    window->place = TR_AFTER;
    while (window->depth > 0) {
        uint32_t phase = window->open[--window->depth].id;
        if (pass(window, &(tr_event){.ns = window->until_ns, .kind = TR_END, .id = phase}, 1) < 0)
            return -1;
    }
    return 0;
}

static int take_events(tr_sink *sink, const tr_event *events, size_t count)
{
    tr_window *window = (tr_window *)sink;
    const tr_event *end = events + count;
    if (window->place == TR_AFTER)
        return 0;

    for (; events < end && events->ns < window->from_ns; events++)
        if (follow(window, events) < 0)
            return -1;
    if (events < end && window->place == TR_BEFORE && enter(window) < 0)
        return -1;

    const tr_event *first = events;
    for (; events < end && events->ns <= window->until_ns; events++)
        if (follow(window, events) < 0)
            return -1;
    if (pass(window, first, (size_t)(events - first)) < 0)
        return -1;
    return events < end ? leave(window) : 0;
}

static int end_lane(tr_sink *sink)
{
    tr_window *window = (tr_window *)sink;
    return window->lane_begun ? tr_sink_end_lane(window->next) : 0;
}

static void destroy(tr_sink *sink)
{
    tr_window *window = (tr_window *)sink;
    free(window->open);
    free(window->gauges);
}

tr_window tr_window_of(tr_sink *next, uint64_t from_ns, uint64_t until_ns)
{
    return (tr_window){
        .sink = {.begin_lane = begin_lane,
                 .events = take_events,
                 .end_lane = end_lane,
                 .destroy = destroy},
        .next = next,
        .from_ns = from_ns,
        .until_ns = until_ns,
    };
}
