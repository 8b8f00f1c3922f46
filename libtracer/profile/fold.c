/* Folding events into a profile. The writer thread runs this on every event. */
#include <string.h>

#include "base/hints.h"
#include "base/memory.h"
#include "profile/graph.h"

static void count_begin(tr_path *path, const tr_event *event)
{
    path->slices++;
    path->resumes += event->kind == TR_RESUME;
}

static tr_path *find_or_add(tr_profile *profile, const tr_path *parent, uint32_t phase,
                            unsigned flags)
{
    tr_path *path = tr_path_find(profile, parent, phase, flags);
    return path ? path : tr_path_add(profile, parent, phase, flags);
}

/* The child of `parent` in the tree for that phase, which becomes the guess; or NULL. */
static inline tr_path *known_child(const tr_profile *profile, const tr_path *parent, uint32_t phase,
                                   tr_path **guess)
{
    if (TR_LIKELY((*guess)->phase == phase))
        return *guess;
    tr_path *child = parent->flags & TR_OVERFLOW ? NULL : tr_path_find(profile, parent, phase, 0);
    if (child)
        *guess = child;
    return child;
}

/* The path for a phase that `parent` has no child for: a new child, or else a spill. */
static tr_path *unknown_path(tr_profile *profile, tr_stack *stack, tr_path *parent, uint32_t phase,
                             tr_marks *marks)
{
    int flags = tr_stack_recursion(stack, profile->trace, phase, marks);
    if (flags < 0)
        return NULL;
    if (!(parent->flags & TR_OVERFLOW)) {
        if (profile->room > 0)
            return tr_path_add(profile, parent, phase, (unsigned)flags);
        stack->other = find_or_add(profile, parent, TR_OTHER_PHASE, 0);
        if (!stack->other)
            return NULL;
    }
    return find_or_add(profile, stack->frames[0].path, phase, (unsigned)flags | TR_OVERFLOW);
}

static int begin(tr_profile *profile, tr_stack *stack, const tr_event *event, tr_path **guess)
{
    tr_path *parent = stack->frames[stack->depth].path;
    tr_marks marks = {0};
    tr_path *path = known_child(profile, parent, event->id, guess);
    if (!path)
        path = unknown_path(profile, stack, parent, event->id, &marks);
    tr_frame *frame = path ? tr_stack_push(stack, path, event->ns) : NULL;
    if (!frame)
        return -1;
    frame->marks = marks;
    count_begin(path, event);
    stack->resumes += event->kind == TR_RESUME;
    if (path->flags & TR_OVERFLOW) {
        count_begin(stack->other, event);
        frame->spilled_before = ++stack->spilled;
    }
    return 0;
}

/* What every end does, for the frame that it closes. */
static inline int count_end(tr_stack *stack, const tr_frame *frame, uint64_t now)
{
    tr_path *path = frame->path;
    uint64_t ns = now - frame->since_ns;
    uint32_t bucket = tr_bucket(ns);
    path->total_ns += ns;
    if (frame - 1 == stack->frames) {
        stack->total_ns += ns;
        stack->outer_slices++;
    }
    if (tr_histogram_add(path->histogram, ns, bucket) < 0)
        return -1;
    return tr_histogram_add(&stack->histogram, ns, bucket);
}

static int end_spill(tr_stack *stack, const tr_frame *frame, uint64_t ns)
{
    ((tr_overflow *)frame->path)->inner_slices += stack->spilled - frame->spilled_before;
    tr_path *parent = frame[-1].path;
    if (parent->flags & TR_OVERFLOW) {
        ((tr_overflow *)parent)->child_ns += ns;
        ((tr_overflow *)parent)->child_slices++;
        ((tr_overflow *)stack->other)->inner_slices++;
        return 0;
    }
    stack->other->total_ns += ns;
    return tr_amounts_merge(&stack->other->amounts, &frame->amounts);
}

static int end(tr_stack *stack, uint64_t now)
{
    if (stack->depth == 0)
        return 0;
    tr_frame *frame = &stack->frames[stack->depth--];
    int status = count_end(stack, frame, now);
    if (frame->path->flags & TR_OVERFLOW)
        status |= end_spill(stack, frame, now - frame->since_ns);
    if (frame->amounts.count > 0) {
        status |= tr_amounts_merge(&frame->path->amounts, &frame->amounts);
        status |= tr_amounts_merge(&frame[-1].amounts, &frame->amounts);
        frame[-1].rare = true;
        frame->amounts.count = 0;
    }
    frame->rare = false;
    return status;
}

static int add(const tr_profile *profile, tr_stack *stack, const tr_event *event)
{
    /* A pause between phases is no part of the thread's time. */
    if (stack->depth == 0 && strcmp(tr_metric(profile->trace, event->id)->name, TR_GC_COUNTER) == 0)
        return 0;
    tr_frame *frame = &stack->frames[stack->depth];
    frame->rare = true;
    return tr_amounts_add(&frame->amounts, event->id, event->amount);
}

static int set(tr_profile *profile, const tr_event *event)
{
    if (TR_RESERVE(profile->gauges, profile->gauge_capacity, event->id + 1) < 0)
        return -1;
    tr_gauge *gauge = &profile->gauges[event->id];
    if (event->ns >= gauge->ns)
        *gauge = (tr_gauge){event->value, event->ns, true};
    return 0;
}

/* Folds an event of any kind. Returns the guess for the next begin, or NULL on failure. */
TR_RARE static tr_path **fold_any(tr_profile *profile, tr_stack *stack, const tr_event *event,
                                  tr_path **guess)
{
    tr_path *open = stack->frames[stack->depth].path;
    switch (event->kind) {
    case TR_BEGIN:
    case TR_RESUME:
        if (begin(profile, stack, event, guess) < 0)
            return NULL;
        return &stack->frames[stack->depth].path->inside;
    case TR_END:
        if (end(stack, event->ns) < 0)
            return NULL;
        /* Only a path in the tree has the same siblings each time. */
        if (open->flags & TR_OVERFLOW || open->phase == TR_ROOT_PHASE)
            return &stack->frames[stack->depth].path->inside;
        return &open->after;
    case TR_ADD:
        return add(profile, stack, event) < 0 ? NULL : guess;
    case TR_SET:
        return set(profile, event) < 0 ? NULL : guess;
    default:
        return guess;
    }
}

/* The two common cases are in line: a begin on a known path, and the end of a plain frame. */
int tr_profile_fold(tr_profile *profile, uint32_t lane, const tr_event *events, size_t count)
{
    if (count == 0)
        return 0;
    tr_stack *stack = tr_stack_of(profile, lane);
    if (!stack)
        return -1;
    stack->last_ns = events[count - 1].ns;
    tr_frame *top = &stack->frames[stack->depth];
    const tr_frame *last = &stack->frames[stack->capacity - 1];
    tr_path **guess = &top->path->inside;
    for (const tr_event *event = events; event < events + count; event++) {
        tr_path *path =
            event->kind == TR_BEGIN ? known_child(profile, top->path, event->id, guess) : NULL;
        if (path && TR_LIKELY(top != last)) {
            path->slices++;
            top++;
            top->path = path;
            top->since_ns = event->ns;
            top->marks = (tr_marks){0};
            guess = &path->inside;
        } else if (TR_LIKELY(event->kind == TR_END && !top->rare)) {
            guess = &top->path->after;
            if (count_end(stack, top--, event->ns) < 0) {
                guess = NULL;
                break;
            }
        } else {
            stack->depth = (size_t)(top - stack->frames);
            guess = fold_any(profile, stack, event, guess);
            if (!guess)
                return -1;
            top = &stack->frames[stack->depth];
            last = &stack->frames[stack->capacity - 1];
        }
    }
    stack->depth = (size_t)(top - stack->frames);
    return guess ? 0 : -1;
}
