#include "drain/tally.h"

int tr_tally_fold(tr_tally *tally, const tr_trace *trace, const tr_event *events, size_t count)
{
    if (!tally->part) {
        tally->part = tr_part_new(trace, tally->lane, &tally->state);
        if (!tally->part)
            return -1;
        tally->restored_size = tr_part_size(tally->part);
    }
    return tr_part_fold(tally->part, events, count) < 0
               ? -1
               : tr_lane_state_follow(&tally->state, events, count);
}

int tr_tally_hand_in(tr_tally *tally, tr_profile **profile)
{
    tr_part *part = tally->part;
    tally->part = NULL;
    return part ? tr_profile_absorb(profile, part) : 0;
}

void tr_tally_pack(const tr_tally *tally, tr_packer *out)
{
    tr_position_pack(&tally->position, out);
    tr_lane_state_pack(&tally->state, out);
}
