/* One lane's share of the running profile: how far its events have been folded, how it stands
 * there, and what it has gathered since its part was last handed in. */
#ifndef TR_DRAIN_TALLY_H
#define TR_DRAIN_TALLY_H

#include "drain/link_queue.h"
#include "journal/decode.h"
#include "profile/profile.h"

/* A running profile counts further call paths under "(other)". */
enum { TR_RUNNING_PATHS = 65536 };

/* Zeros, a lane, the state's arena and the store are a start. */
typedef struct {
    uint32_t lane;
    tr_position position;
    tr_lane_state state;
    tr_part *part;        /* NULL if there has been no event since */
    size_t restored_size; /* of the part when it was made, which its open slices take */
    tr_link_store *store;
    tr_link_queue links; /* for the linker to collect */
} tr_tally;

int tr_tally_fold(tr_tally *tally, const tr_trace *trace, const tr_event *events, size_t count);

/* Folds what it has not yet seen of a chunk. */
int tr_tally_fold_chunk(tr_tally *tally, const tr_trace *trace, const tr_chunk_view *chunk,
                        tr_batch *batch);

/* Adds the part, if there is one, to the profile. */
int tr_tally_hand_in(tr_tally *tally, tr_profile **profile);

/* The position and the state, as seek points, openings and checkpoints have them. */
void tr_tally_pack(const tr_tally *tally, tr_packer *out);

#endif
