#include "profile/graph.h"

#include <stdlib.h>

#include "base/memory.h"

static void enchain(tr_profile *profile, tr_path *path)
{
    tr_path **chain = tr_path_chain(profile, path->parent, path->phase, path->flags);
    path->next = *chain;
    *chain = path;
}

/* Makes room for one more path. */
static int grow_chains(tr_profile *profile)
{
    if (profile->chain_count > 2 * profile->path_count)
        return 0;
    size_t count = TR_MAX(2 * profile->chain_count, 16);
    tr_path **chains = (tr_path **)tr_alloc(count, sizeof(tr_path *));
    if (!chains)
        return -1;
    free((void *)profile->chains);
    profile->chains = chains;
    profile->chain_count = count;
    for (size_t i = TR_LANE_KINDS; i < profile->path_count; i++)
        enchain(profile, profile->paths[i]);
    return 0;
}

/* The phase's histogram, or a new one that is not on record yet. */
static tr_histogram *histogram_for(tr_profile *profile, unsigned kind, uint32_t phase)
{
    if (TR_RESERVE(profile->histograms[kind].of_phase, profile->histograms[kind].capacity,
                   phase + 1) < 0)
        return NULL;
    tr_histogram *histogram = profile->histograms[kind].of_phase[phase];
    return histogram ? histogram : tr_arena_alloc(&profile->arena, sizeof *histogram);
}

/* The next path, which is not counted yet. */
static tr_path *new_path(tr_profile *profile, unsigned kind, uint32_t phase, unsigned flags)
{
    if (TR_RESERVE(profile->paths, profile->path_capacity, profile->path_count + 1) < 0 ||
        grow_chains(profile) < 0)
        return NULL;
    size_t size = tr_is_overflow_sized(phase, flags) ? sizeof(tr_overflow) : sizeof(tr_path);
    tr_path *path = tr_arena_alloc(&profile->arena, size);
    if (!path)
        return NULL;
    path->index = (uint32_t)profile->path_count;
    profile->paths[path->index] = path;
    path->inside = path->after = profile->paths[0];
    path->phase = phase;
    path->kind = (uint8_t)kind;
    path->flags = (uint8_t)flags;
    return path;
}

tr_path *tr_path_add(tr_profile *profile, const tr_path *parent, uint32_t phase, unsigned flags)
{
    tr_path *path = new_path(profile, parent->kind, phase, flags);
    if (!path)
        return NULL;
    path->parent = parent->index;
    if (phase != TR_OTHER_PHASE) {
        path->histogram = histogram_for(profile, path->kind, phase);
        if (!path->histogram)
            return NULL;
    }
    enchain(profile, path);
    profile->path_count++;
    if (path->histogram)
        profile->histograms[path->kind].of_phase[phase] = path->histogram;
    if (!(flags & TR_OVERFLOW) && profile->room > 0)
        profile->room--;
    return path;
}

tr_stack *tr_stack_of(tr_profile *profile, uint32_t lane)
{
    if (TR_RESERVE(profile->stacks, profile->stack_capacity, lane + 1) < 0)
        return NULL;
    tr_stack *stack = &profile->stacks[lane];
    if (!stack->frames) {
        enum { FIRST_FRAMES = 4 }; /* there may be ten thousand shallow lanes */
        stack->frames = tr_alloc(FIRST_FRAMES, sizeof *stack->frames);
        if (!stack->frames)
            return NULL;
        stack->capacity = FIRST_FRAMES;
        stack->frames[0].path = profile->paths[tr_lane(profile->trace, lane)->kind];
        stack->frames[0].rare = true;
    }
    return stack;
}

tr_frame *tr_stack_push(tr_stack *stack, tr_path *path, uint64_t since_ns)
{
    if (TR_RESERVE(stack->frames, stack->capacity, stack->depth + 2) < 0)
        return NULL;
    tr_frame *frame = &stack->frames[++stack->depth];
    *frame = (tr_frame){
        .path = path,
        .since_ns = since_ns,
        .amounts = frame->amounts, /* empty, but with room from the frame that was here before */
        .rare = path->flags & TR_OVERFLOW,
    };
    return frame;
}

tr_profile *tr_profile_new(const tr_trace *trace, size_t max_paths)
{
    tr_profile *profile = tr_alloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    profile->trace = trace;
    profile->room = max_paths;
    for (unsigned kind = 0; kind < TR_LANE_KINDS; kind++) {
        if (!new_path(profile, kind, TR_ROOT_PHASE, 0)) {
            tr_profile_free(profile);
            return NULL;
        }
        profile->path_count++;
    }
    return profile;
}

static void free_stack(tr_stack *stack)
{
    for (size_t level = 0; level < stack->capacity; level++)
        free(stack->frames[level].amounts.items);
    free(stack->frames);
    free(stack->marked);
    tr_histogram_free(&stack->histogram);
}

void tr_profile_free(tr_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->path_count; i++) {
        free(profile->paths[i]->amounts.items);
        if (profile->paths[i]->histogram)
            tr_histogram_free(profile->paths[i]->histogram);
    }
    for (size_t lane = 0; lane < profile->stack_capacity; lane++)
        free_stack(&profile->stacks[lane]);
    for (unsigned kind = 0; kind < TR_LANE_KINDS; kind++)
        free((void *)profile->histograms[kind].of_phase);
    free((void *)profile->paths);
    free((void *)profile->chains);
    free(profile->stacks);
    free(profile->gauges);
    tr_arena_free(&profile->arena);
    free(profile);
}

size_t tr_profile_depth(const tr_profile *profile, uint32_t lane)
{
    return lane < profile->stack_capacity ? profile->stacks[lane].depth : 0;
}

tr_open_phase tr_profile_open_phase(const tr_profile *profile, uint32_t lane, size_t level)
{
    const tr_frame *frame = &profile->stacks[lane].frames[level + 1];
    return (tr_open_phase){frame->path->phase, frame->since_ns};
}
