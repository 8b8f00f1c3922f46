/* Whether a phase, or its group, is open on a stack already: in constant time at any depth, and at
 * no cost to the begins and ends that never ask.
 *
 * `marked` is a hash table of the levels at which each open phase and group first appears. Frames
 * are entered in it only when someone asks, and are never taken out: an entry holds only while the
 * frame at its level bears its mark. Entries therefore lapse newest first, which leaves the probe
 * sequences of the older ones whole. */
#include <stdlib.h>

#include "base/memory.h"
#include "profile/graph.h"

enum { PHASE, GROUP, ASPECTS };

/* A mark is a slot's position plus one, or this for a frame whose phase or group was open. */
#define REPEATED UINT32_MAX

static uint32_t id_of(const tr_trace *trace, uint32_t phase, int aspect)
{
    return aspect == PHASE ? phase : tr_phase(trace, phase)->group_id;
}

/* REPEATED if one of the frames under `level` has the same phase or group, else a free mark. */
static uint32_t probe(const tr_stack *stack, const tr_trace *trace, size_t level, uint32_t phase,
                      int aspect)
{
    uint32_t id = id_of(trace, phase, aspect);
    size_t half = stack->marked_size / ASPECTS;
    for (size_t step = (id * UINT64_C(0x9e3779b97f4a7c15)) >> 32;; step++) {
        uint32_t slot = (uint32_t)((size_t)aspect * half + (step & (half - 1)));
        uint32_t holder = stack->marked[slot];
        if (holder >= level || stack->frames[holder].marks[aspect] != slot + 1)
            return slot + 1;
        if (id_of(trace, stack->frames[holder].path->phase, aspect) == id)
            return REPEATED;
    }
}

/* Keeps the table at most half full. A new one has no frame entered. */
static int make_room(tr_stack *stack)
{
    size_t needed = (stack->depth + 1) * ASPECTS * 2;
    if (needed <= stack->marked_size)
        return 0;
    size_t size = 16;
    while (size < needed)
        size *= 2;
    uint32_t *marked = tr_alloc(size, sizeof *marked);
    if (!marked)
        return -1;
    free(stack->marked);
    stack->marked = marked;
    stack->marked_size = size;
    for (size_t level = 1; level <= stack->depth; level++)
        stack->frames[level].marks[PHASE] = stack->frames[level].marks[GROUP] = 0;
    return 0;
}

static void enter_new_frames(tr_stack *stack, const tr_trace *trace)
{
    size_t level = stack->depth;
    while (level > 0 && !stack->frames[level].marks[PHASE])
        level--;
    for (level++; level <= stack->depth; level++) {
        tr_frame *frame = &stack->frames[level];
        for (int aspect = 0; aspect < ASPECTS; aspect++) {
            uint32_t mark = probe(stack, trace, level, frame->path->phase, aspect);
            frame->marks[aspect] = mark;
            if (mark != REPEATED)
                stack->marked[mark - 1] = (uint32_t)level;
        }
    }
}

int tr_stack_recursion(tr_stack *stack, const tr_trace *trace, uint32_t phase)
{
    if (stack->depth == 0)
        return 0;
    if (make_room(stack) < 0)
        return -1;
    enter_new_frames(stack, trace);
    if (probe(stack, trace, stack->depth + 1, phase, PHASE) == REPEATED)
        return TR_IN_OWN_PHASE | TR_IN_OWN_GROUP;
    return probe(stack, trace, stack->depth + 1, phase, GROUP) == REPEATED ? TR_IN_OWN_GROUP : 0;
}
