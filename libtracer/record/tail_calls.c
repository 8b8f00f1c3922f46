#include "record/tail_calls.h"

#include "record/current.h"
#include "record/define.h"
#include "record/stack.h"

void tr_count_untimed(tracer_track_t *track)
{
    tracer_t *tracer = track->tracer;
    const tr_handle *counter = tracer->untimed_calls;
    if (!counter) {
        tr_guard guard = tr_guard_begin();
        counter = tr_metric_handle(tracer, &TR_UNTIMED_METRIC);
        tracer->untimed_calls = counter;
        if (!counter)
            tr_give_up(tracer);
        tr_guard_end_quietly(&guard);
    }
    if (counter)
        tr_emit_value(track, counter->tag | TR_WORD_ADD, 1);
}

/* Only the frames past the limit are searched, which are few: one for each phase of the loop. Other
 * kinds of begin can add any number, so the search has a bound too. */
static bool is_open_past(const tracer_track_t *track, uint32_t tag, uint32_t deep)
{
    enum { FARTHEST = 1024 };
    uint32_t depth = TR_LOAD(track->depth);
    for (uint32_t level = depth; level >= deep && level + FARTHEST > depth && level > 0; level--)
        if ((TR_LOAD(track->frames[level]) & ~(uint32_t)TR_UNRECORDED) == tag)
            return true;
    return false;
}

int tr_begin_unless_deep(const tr_handle *phase, uint32_t deep)
{
    if (tr_is_off(phase))
        return -1;
    tracer_t *tracer = phase->tracer;
    tracer_track_t *track = TR_LOAD(tracer->header->paused) ? NULL : tr_enter(tracer, NULL);
    if (!track)
        return 0;
    uint32_t depth = TR_LOAD(track->depth);
    if (is_open_past(track, phase->tag, deep))
        tr_count_untimed(track);
    else
        tr_begin(track, phase, TR_WORD_BEGIN, 0);
    bool begun = TR_LOAD(track->depth) > depth;
    tr_leave();
    return begun;
}
