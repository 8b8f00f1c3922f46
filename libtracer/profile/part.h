/* The inside of a lane's part: a profile with no cap, and the stack of its open slices. */
#ifndef TR_PROFILE_PART_H
#define TR_PROFILE_PART_H

#include "profile/graph.h"

/* See recursion.c. Zeros are a frame that has not been marked. */
typedef struct {
    uint32_t of[2];
} tr_marks;

typedef struct {
    tr_path *path;
    uint64_t since_ns;
    tr_marks marks;
} tr_frame;

struct tr_part {
    tr_profile profile;
    uint32_t lane;
    tr_frame *frames; /* frames[0] is the root's */
    size_t depth, capacity;
    struct tr_marked *marked; /* see recursion.c */
    size_t marked_size;
};

/* TR_IN_OWN_PHASE and TR_IN_OWN_GROUP for a begin of `phase` now, or -1 on failure. If it sets
 * `marks`, the frame of that begin may bear them, which saves the next call the work. */
int tr_part_recursion(tr_part *part, uint32_t phase, tr_marks *marks);

#endif
