/* A profile as bytes: its paths, its lanes' totals, its repairs, its channels and its gauges. */
#include "profile/pack.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"

static void pack_path(const tr_path *path, tr_packer *out)
{
    tr_pack(out, path->index - path->parent);
    tr_pack(out, path->phase);
    tr_pack(out, path->flags);
    tr_pack(out, path->slices);
    tr_pack(out, path->resumes);
    tr_pack(out, path->total_ns);
    if (tr_is_overflow_sized(path->phase, path->flags)) {
        const tr_overflow *overflow = (const tr_overflow *)path;
        tr_pack(out, overflow->child_ns);
        tr_pack(out, overflow->child_slices);
        tr_pack(out, overflow->inner_slices);
    }
    tr_amounts_pack(&path->amounts, out);
    tr_pack(out, path->gc_ns);
    tr_pack(out, path->of_spans);
    tr_pack(out, path->overlap_ns);
    if (path->first_of_phase)
        tr_histogram_pack(path->histogram, out);
}

static void pack_totals(const tr_lane_totals *totals, tr_packer *out)
{
    tr_pack(out, totals->resumes);
    tr_pack(out, totals->outer_slices);
    tr_pack(out, totals->total_ns);
    tr_pack(out, totals->gc_ns);
    tr_histogram_pack(&totals->histogram, out);
    tr_amounts_pack(&totals->amounts, out);
}

/* Only a running profile is packed, and that has no clipped slices and no last stacks. */
void tr_profile_pack(const tr_profile *profile, tr_packer *out)
{
    tr_pack(out, profile->path_count - TR_LANE_KINDS);
    for (size_t i = TR_LANE_KINDS; i < profile->path_count; i++)
        pack_path(profile->paths[i], out);
    for (size_t lane = 0; lane < profile->lane_capacity; lane++) {
        if (profile->lanes[lane].ran) {
            tr_pack(out, lane + 1);
            pack_totals(&profile->lanes[lane], out);
        }
    }
    tr_pack(out, 0);
    tr_pack(out, profile->spans.ran);
    if (profile->spans.ran)
        pack_totals(&profile->spans, out);
    tr_repairs_pack(&profile->repairs, out);
    tr_channels_pack(&profile->channels, out);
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

int tr_fail_damaged_profile(void)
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

tr_path *tr_path_unpack(tr_profile *profile, tr_unpacker *in)
{
    size_t back = tr_unpack_below(in, profile->path_count + 1);
    uint32_t phase = (uint32_t)tr_unpack_below(in, TR_OTHER_PHASE + 1);
    unsigned flags = (unsigned)tr_unpack_below(in, TR_PATH_FLAGS);
    const tr_path *parent =
        in->failed || back == 0 ? NULL : profile->paths[profile->path_count - back];
    if (!parent || !may_be_child(profile, parent, phase, flags)) {
        tr_fail_damaged_profile();
        return NULL;
    }
    tr_path *path = tr_path_add(profile, parent, phase, flags);
    if (!path)
        return NULL;
    path->slices = tr_unpack(in);
    path->resumes = tr_unpack(in);
    path->total_ns = tr_unpack(in);
    if (tr_is_overflow_sized(phase, flags)) {
        tr_overflow *overflow = (tr_overflow *)path;
        overflow->child_ns = tr_unpack(in);
        overflow->child_slices = tr_unpack(in);
        overflow->inner_slices = tr_unpack(in);
    }
    return tr_amounts_unpack(&path->amounts, &profile->arena, profile->trace->metrics.count, in) < 0
               ? NULL
               : path;
}

static int unpack_totals(tr_profile *profile, uint32_t lane, tr_unpacker *in)
{
    tr_lane_totals *totals = tr_totals_of(profile, lane);
    if (!totals)
        return -1;
    totals->resumes = tr_unpack(in);
    totals->outer_slices = tr_unpack(in);
    totals->total_ns = tr_unpack(in);
    totals->gc_ns = tr_unpack(in);
    if (tr_histogram_unpack(&totals->histogram, &profile->arena, in) < 0)
        return -1;
    return tr_amounts_unpack(&totals->amounts, &profile->arena, profile->trace->metrics.count, in);
}

int tr_gauges_unpack(tr_profile *profile, tr_unpacker *in)
{
    for (uint32_t metric;
         (metric = tr_unpack_next_id(in, profile->trace->metrics.count)) != TR_NONE;) {
        tr_gauge gauge = {.set = true};
        uint64_t bits = tr_unpack(in);
        memcpy(&gauge.value, &bits, sizeof bits);
        gauge.ns = tr_unpack(in);
        if (tr_gauge_set(profile, metric, gauge) < 0)
            return -1;
    }
    return in->failed ? tr_fail_damaged_profile() : 0;
}

static int unpack_into(tr_profile *profile, tr_unpacker *in)
{
    for (size_t left = tr_unpack_count(in); left > 0; left--) {
        tr_path *path = tr_path_unpack(profile, in);
        if (!path)
            return -1;
        path->gc_ns = tr_unpack(in);
        path->of_spans = tr_unpack(in);
        path->overlap_ns = tr_unpack(in);
        if (path->first_of_phase && tr_histogram_unpack(path->histogram, &profile->arena, in) < 0)
            return -1;
    }
    for (uint32_t lane; (lane = tr_unpack_next_id(in, profile->trace->lanes.count)) != TR_NONE;)
        if (unpack_totals(profile, lane, in) < 0)
            return -1;
    const tr_trace *trace = profile->trace;
    if ((tr_unpack(in) && unpack_totals(profile, TR_NONE, in) < 0) ||
        tr_repairs_unpack(&profile->repairs, &profile->arena, trace->phases.count, in) < 0 ||
        tr_channels_unpack(&profile->channels, &profile->arena, trace->channels.count, in) < 0)
        return -1;
    return tr_gauges_unpack(profile, in);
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
