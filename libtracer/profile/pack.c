/* A profile as bytes: its paths, its phases' histograms, its stacks and its gauges. */
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "profile/graph.h"

static void pack_path(const tr_path *path, tr_packer *out)
{
    tr_pack(out, path->index - path->parent);
    tr_pack(out, path->phase);
    tr_pack(out, path->flags);
    tr_pack(out, path->slices);
    tr_pack(out, path->resumes);
    tr_pack(out, path->total_ns);
    if (tr_is_overflow_sized(path->phase, path->flags)) {
        const tr_overflow *spill = (const tr_overflow *)path;
        tr_pack(out, spill->child_ns);
        tr_pack(out, spill->child_slices);
        tr_pack(out, spill->inner_slices);
    }
    tr_amounts_pack(&path->amounts, out);
}

static void pack_stack(const tr_stack *stack, tr_packer *out)
{
    tr_pack(out, stack->spilled);
    tr_pack(out, stack->resumes);
    tr_pack(out, stack->outer_slices);
    tr_pack(out, stack->total_ns);
    tr_pack(out, stack->last_ns);
    tr_histogram_pack(&stack->histogram, out);
    tr_amounts_pack(&stack->frames[0].amounts, out);
    tr_pack(out, stack->depth);
    for (size_t level = 1; level <= stack->depth; level++) {
        const tr_frame *frame = &stack->frames[level];
        tr_pack(out, frame->path->index);
        tr_pack(out, frame->since_ns - frame[-1].since_ns);
        tr_pack(out, frame->path->flags & TR_OVERFLOW ? frame->spilled_before : 0);
        tr_amounts_pack(&frame->amounts, out);
    }
}

/* Each stack and each gauge comes after its id plus one, and a 0 ends either list. */
void tr_profile_pack(const tr_profile *profile, tr_packer *out)
{
    tr_pack(out, profile->path_count - TR_LANE_KINDS);
    for (size_t i = TR_LANE_KINDS; i < profile->path_count; i++)
        pack_path(profile->paths[i], out);
    for (unsigned kind = 0; kind < TR_LANE_KINDS; kind++)
        for (size_t phase = 0; phase < profile->histograms[kind].capacity; phase++)
            if (profile->histograms[kind].of_phase[phase])
                tr_histogram_pack(profile->histograms[kind].of_phase[phase], out);
    for (size_t lane = 0; lane < profile->stack_capacity; lane++) {
        if (profile->stacks[lane].frames) {
            tr_pack(out, lane + 1);
            pack_stack(&profile->stacks[lane], out);
        }
    }
    tr_pack(out, 0);
    for (size_t metric = 0; metric < profile->gauge_capacity; metric++) {
        const tr_gauge *gauge = &profile->gauges[metric];
        if (gauge->set) {
            uint64_t bits = 0;
            memcpy(&bits, &gauge->value, sizeof bits);
            tr_pack(out, metric + 1);
            tr_pack(out, bits);
            tr_pack(out, gauge->ns);
        }
    }
    tr_pack(out, 0);
}

static int damaged(void)
{
    return tr_fail(EBADMSG, "the saved profile is damaged");
}

static bool may_be_child(const tr_profile *profile, const tr_path *parent, uint32_t phase,
                         unsigned flags)
{
    if (parent->flags & TR_OVERFLOW || parent->phase == TR_OTHER_PHASE)
        return false;
    if (phase == TR_OTHER_PHASE ? flags != 0 : phase >= profile->trace->phases.count)
        return false;
    if (flags & TR_OVERFLOW && parent->phase != TR_ROOT_PHASE)
        return false;
    return !tr_path_find(profile, parent, phase, flags);
}

static int unpack_path(tr_profile *profile, tr_unpacker *in)
{
    size_t back = tr_unpack_below(in, profile->path_count + 1);
    uint32_t phase = (uint32_t)tr_unpack_below(in, TR_OTHER_PHASE + 1);
    unsigned flags = (unsigned)tr_unpack_below(in, TR_PATH_FLAGS);
    if (in->failed || back == 0)
        return damaged();
    const tr_path *parent = profile->paths[profile->path_count - back];
    if (!may_be_child(profile, parent, phase, flags))
        return damaged();
    tr_path *path = tr_path_add(profile, parent, phase, flags);
    if (!path)
        return -1;
    path->slices = tr_unpack(in);
    path->resumes = tr_unpack(in);
    path->total_ns = tr_unpack(in);
    if (tr_is_overflow_sized(phase, flags)) {
        tr_overflow *spill = (tr_overflow *)path;
        spill->child_ns = tr_unpack(in);
        spill->child_slices = tr_unpack(in);
        spill->inner_slices = tr_unpack(in);
    }
    return tr_amounts_unpack(&path->amounts, profile->trace->metrics.count, in);
}

static int unpack_frame(tr_profile *profile, tr_stack *stack, tr_unpacker *in)
{
    const tr_frame *below = &stack->frames[stack->depth];
    tr_path *path = profile->paths[tr_unpack_below(in, profile->path_count)];
    if (!path->histogram || path->kind != below->path->kind)
        return damaged();
    if (!(path->flags & TR_OVERFLOW)) {
        if (path->parent != below->path->index)
            return damaged();
    } else if (!(below->path->flags & TR_OVERFLOW)) {
        stack->other = tr_path_find(profile, below->path, TR_OTHER_PHASE, 0);
        if (!stack->other)
            return damaged();
    }
    tr_frame *frame = tr_stack_push(stack, path, below->since_ns + tr_unpack(in));
    if (!frame)
        return -1;
    frame->spilled_before = tr_unpack(in);
    frame->rare = true;
    return tr_amounts_unpack(&frame->amounts, profile->trace->metrics.count, in);
}

static int unpack_stack(tr_profile *profile, uint32_t lane, tr_unpacker *in)
{
    tr_stack *stack = tr_stack_of(profile, lane);
    if (!stack)
        return -1;
    stack->spilled = tr_unpack(in);
    stack->resumes = tr_unpack(in);
    stack->outer_slices = tr_unpack(in);
    stack->total_ns = tr_unpack(in);
    stack->last_ns = tr_unpack(in);
    if (tr_histogram_unpack(&stack->histogram, in) < 0 ||
        tr_amounts_unpack(&stack->frames[0].amounts, profile->trace->metrics.count, in) < 0)
        return -1;
    for (size_t left = tr_unpack_count(in); left > 0; left--)
        if (unpack_frame(profile, stack, in) < 0)
            return -1;
    return 0;
}

static int unpack_gauge(tr_profile *profile, uint32_t metric, tr_unpacker *in)
{
    if (TR_RESERVE(profile->gauges, profile->gauge_capacity, metric + 1) < 0)
        return -1;
    tr_gauge *gauge = &profile->gauges[metric];
    uint64_t bits = tr_unpack(in);
    memcpy(&gauge->value, &bits, sizeof bits);
    gauge->ns = tr_unpack(in);
    gauge->set = true;
    return 0;
}

static int unpack_list(tr_profile *profile, uint32_t id_count, tr_unpacker *in,
                       int (*unpack_item)(tr_profile *, uint32_t id, tr_unpacker *))
{
    for (;;) {
        uint32_t next = (uint32_t)tr_unpack_below(in, (uint64_t)id_count + 1);
        if (next == 0)
            return 0;
        if (unpack_item(profile, next - 1, in) < 0)
            return -1;
    }
}

static int unpack_into(tr_profile *profile, tr_unpacker *in)
{
    for (size_t left = tr_unpack_count(in); left > 0; left--)
        if (unpack_path(profile, in) < 0)
            return -1;
    for (unsigned kind = 0; kind < TR_LANE_KINDS; kind++) {
        for (size_t phase = 0; phase < profile->histograms[kind].capacity; phase++) {
            tr_histogram *histogram = profile->histograms[kind].of_phase[phase];
            if (histogram && tr_histogram_unpack(histogram, in) < 0)
                return -1;
        }
    }
    if (unpack_list(profile, profile->trace->lanes.count, in, unpack_stack) < 0 ||
        unpack_list(profile, profile->trace->metrics.count, in, unpack_gauge) < 0)
        return -1;
    return in->failed ? damaged() : 0;
}

tr_profile *tr_profile_unpack(const tr_trace *trace, size_t max_paths, tr_unpacker *in)
{
    tr_profile *profile = tr_profile_new(trace, max_paths);
    if (profile && unpack_into(profile, in) < 0) {
        tr_profile_free(profile);
        return NULL;
    }
    return profile;
}
