#include "record/ledger.h"

#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"

enum { MAX_PATHS = 65536 };

static int fold(tr_sink *sink, const tr_event *events, size_t count)
{
    tr_ledger *ledger = (tr_ledger *)sink;
    ledger->changed = true;
    return tr_profile_fold(ledger->profile, ledger->lane, events, count);
}

int tr_ledger_init(tr_ledger *ledger, const tr_trace *trace)
{
    *ledger = (tr_ledger){
        .sink.events = fold, .trace = trace, .profile = tr_profile_new(trace, MAX_PATHS)};
    return ledger->profile ? 0 : -1;
}

void tr_ledger_free(tr_ledger *ledger)
{
    tr_profile_free(ledger->profile);
    free(ledger->positions);
    *ledger = (tr_ledger){0};
}

tr_position *tr_ledger_choose(tr_ledger *ledger, uint32_t lane)
{
    if (TR_RESERVE(ledger->positions, ledger->lane_capacity, (size_t)lane + 1) < 0)
        return NULL;
    ledger->lane_count = TR_MAX(ledger->lane_count, (size_t)lane + 1);
    ledger->lane = lane;
    return &ledger->positions[lane];
}

int tr_ledger_take(tr_ledger *ledger, const tr_events *events)
{
    tr_position *position = tr_ledger_choose(ledger, events->lane);
    if (!position)
        return -1;
    if (events->sequence != position->sequence)
        return 0;
    return tr_decode(events, position, ledger->trace, &ledger->sink) < 0 ? -1 : 0;
}

int tr_ledger_charge_gc(tr_ledger *ledger, uint32_t counter, uint64_t gc_ns)
{
    for (uint32_t lane = 0; gc_ns > 0 && lane < ledger->lane_count; lane++)
        if (tr_lane(ledger->trace, lane)->kind == TR_LANE_THREAD &&
            tr_decode_gc(tr_ledger_choose(ledger, lane), counter, gc_ns, &ledger->sink) < 0)
            return -1;
    return 0;
}

void tr_ledger_pack_opening(const tr_ledger *ledger, tr_packer *out)
{
    uint64_t newest_ns = 0;
    for (size_t lane = 0; lane < ledger->lane_count; lane++)
        newest_ns = TR_MAX(newest_ns, ledger->positions[lane].last_ns);
    tr_pack(out, newest_ns);
    tr_pack(out, ledger->lane_count);
    for (uint32_t lane = 0; lane < ledger->lane_count; lane++) {
        size_t depth = tr_profile_depth(ledger->profile, lane);
        tr_position_pack(&ledger->positions[lane], out);
        tr_pack(out, depth);
        for (size_t level = 0; level < depth; level++)
            tr_pack(out, tr_profile_open_phase(ledger->profile, lane, level).phase);
    }
}

void tr_ledger_pack(const tr_ledger *ledger, tr_packer *out)
{
    tr_pack(out, ledger->lane_count);
    for (size_t lane = 0; lane < ledger->lane_count; lane++)
        tr_position_pack(&ledger->positions[lane], out);
    tr_profile_pack(ledger->profile, out);
}

int tr_ledger_unpack(tr_ledger *ledger, tr_unpacker *in)
{
    uint64_t lanes = tr_unpack_below(in, (uint64_t)ledger->trace->lanes.count + 1);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        tr_position *position = tr_ledger_choose(ledger, lane);
        if (!position)
            return -1;
        *position = tr_position_unpack(in);
    }
    tr_profile *profile = in->failed ? NULL : tr_profile_unpack(ledger->trace, MAX_PATHS, in);
    if (!profile)
        return !in->failed && errno == ENOMEM ? -1 : 1;
    tr_profile_free(ledger->profile);
    ledger->profile = profile;
    return 0;
}
