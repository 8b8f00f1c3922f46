#include <stdlib.h>

#include "base/memory.h"
#include "stream/filters.h"

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    tr_repair *repair = (tr_repair *)sink;
    repair->lane = lane;
    repair->last_ns = repair->earliest_ns;
    return tr_sink_begin_lane(repair->next, lane);
}

/* Follows the events that need no repair, which is nearly all, and returns how many lead. */
static size_t follow_sound_events(tr_repair *repair, const tr_event *events, size_t count)
{
    uint32_t *open = repair->open;
    size_t depth = repair->depth;
    size_t counted = repair->counted;
    uint64_t last_ns = repair->last_ns;
    size_t i = 0;
    for (; i < count && events[i].ns >= last_ns; i++) {
        if (events[i].kind == TR_END) {
            if (depth == counted || open[depth - 1] != events[i].id)
                break;
            depth--;
        } else if (events[i].kind < TR_END) {
            open[depth++] = events[i].id;
        }
        last_ns = events[i].ns;
    }
    repair->depth = depth;
    repair->last_ns = last_ns;
    return i;
}

static int end_innermost(tr_repair *repair)
{
    tr_event end = {.ns = repair->last_ns, .kind = TR_END, .id = repair->open[--repair->depth]};
    if (repair->counted > repair->depth) {
        repair->instances[end.id]--;
        repair->counted--;
    }
    return repair->next->events(repair->next, &end, 1);
}

static int repair_end(tr_repair *repair, uint32_t phase)
{
    if (TR_RESERVE(repair->instances, repair->instances_capacity, repair->trace->phases.count) < 0)
        return -1;
    while (repair->counted < repair->depth)
        repair->instances[repair->open[repair->counted++]]++;
    if (repair->instances[phase] == 0) {
        repair->trace->run.stray_ends++;
        return 0;
    }
    for (; repair->open[repair->depth - 1] != phase; repair->trace->run.unclosed++)
        if (end_innermost(repair) < 0)
            return -1;
    return end_innermost(repair);
}

static int repair_event(tr_repair *repair, tr_event event)
{
    repair->last_ns = event.ns = TR_MAX(event.ns, repair->last_ns);
    if (follow_sound_events(repair, &event, 1) == 1)
        return repair->next->events(repair->next, &event, 1);
    return repair_end(repair, event.id);
}

static int take_events(tr_sink *sink, const tr_event *events, size_t count)
{
    tr_repair *repair = (tr_repair *)sink;
    if (TR_RESERVE(repair->open, repair->open_capacity, repair->depth + count) < 0)
        return -1;
    for (size_t done = 0; done < count;) {
        size_t sound = follow_sound_events(repair, events + done, count - done);
        if (sound > 0 && repair->next->events(repair->next, events + done, sound) < 0)
            return -1;
        done += sound;
        if (done < count && repair_event(repair, events[done++]) < 0)
            return -1;
    }
    return 0;
}

static int end_lane(tr_sink *sink)
{
    tr_repair *repair = (tr_repair *)sink;
    tr_run *run = &repair->trace->run;
    tr_process_def *process =
        tr_process(repair->trace, tr_lane(repair->trace, repair->lane)->process);
    process->end_ns = TR_MAX(process->end_ns, repair->last_ns);
    run->end_ns = TR_MAX(run->end_ns, process->end_ns);
    repair->last_ns = process->end_ns;
    for (; repair->depth > 0; run->unclosed += !run->live)
        if (end_innermost(repair) < 0)
            return -1;
    return tr_sink_end_lane(repair->next);
}

static void destroy(tr_sink *sink)
{
    tr_repair *repair = (tr_repair *)sink;
    free(repair->open);
    free(repair->instances);
}

tr_repair tr_repair_of(tr_sink *next, tr_trace *trace, uint64_t earliest_ns)
{
    return (tr_repair){
        .sink = {.begin_lane = begin_lane,
                 .events = take_events,
                 .end_lane = end_lane,
                 .destroy = destroy},
        .next = next,
        .trace = trace,
        .earliest_ns = earliest_ns,
    };
}
