/* The inside of a profile: a tree of call paths for each kind of lane, and a stack for each lane.
 *
 * A begin or an end touches only its own path. Self times, and the figures of phases and groups,
 * are worked out from the tree when a summary is asked for.
 *
 * Once the tree is at its cap, a new path is counted twice over. The tree gets it in the "(other)"
 * child of the last path that fitted. Its phase gets it in a spill: a path outside the tree, which
 * all callers share. */
#ifndef TR_PROFILE_GRAPH_H
#define TR_PROFILE_GRAPH_H

#include "profile/amounts.h"
#include "profile/histogram.h"

enum { TR_OTHER_PHASE = TR_MAX_IDS, TR_ROOT_PHASE };

/* The first two say what is already open around a path, whose time is then not to count again. */
enum { TR_IN_OWN_PHASE = 1, TR_IN_OWN_GROUP = 2, TR_OVERFLOW = 4, TR_PATH_FLAGS = 8 };

typedef struct tr_path tr_path;
struct tr_path {
    /* Guesses at the next begin, inside this path and after it: what came there the last time.
     * A root, which no begin matches, is the guess that there is none. */
    tr_path *inside, *after;
    tr_histogram *histogram; /* shared by the paths of its phase */
    uint64_t slices, total_ns;
    uint32_t phase;
    uint32_t index, parent; /* in profile->paths; a spill's parent is its root */
    uint8_t kind, flags;
    tr_path *next; /* in its chain of profile->chains */
    uint64_t resumes;
    tr_amounts amounts;
};

/* With no children to tell what ran inside it, a spill has to count that itself. So does "(other)",
 * which uses only `inner_slices`: those of its slices that were inside another of them. */
typedef struct {
    tr_path path;
    uint64_t child_ns, child_slices, inner_slices;
} tr_overflow;

static inline bool tr_is_overflow_sized(uint32_t phase, unsigned flags)
{
    return flags & TR_OVERFLOW || phase == TR_OTHER_PHASE;
}

/* See recursion.c. Zeros are a frame that has not been marked. */
typedef struct {
    uint32_t of[2];
} tr_marks;

typedef struct {
    tr_path *path;
    uint64_t since_ns;
    tr_marks marks;
    tr_amounts amounts;      /* gained since the begin, but for what open children hold */
    uint64_t spilled_before; /* the lane's `spilled` just after a spill's begin */
    bool rare;               /* it is the root's frame, or a spill's, or has amounts */
} tr_frame;

typedef struct {
    tr_frame *frames; /* frames[0] is the root's; NULL for a lane that has had no event */
    size_t depth, capacity;
    struct tr_marked *marked; /* see recursion.c */
    size_t marked_size;
    tr_path *other; /* where the tree counts the open spills */
    uint64_t spilled;
    tr_histogram histogram;
    uint64_t resumes, outer_slices, total_ns, last_ns;
} tr_stack;

typedef struct {
    double value;
    uint64_t ns;
    bool set;
} tr_gauge;

struct tr_profile {
    const tr_trace *trace;
    size_t room; /* for how many more paths in the tree */

    tr_path **paths; /* a root for each kind of lane, then parents before their children */
    size_t path_count, path_capacity;
    tr_path **chains;   /* a hash table of all but the roots */
    size_t chain_count; /* at least twice path_count */

    struct {
        tr_histogram **of_phase; /* NULL for a phase that has not run on this kind of lane */
        size_t capacity;
    } histograms[TR_LANE_KINDS];

    tr_stack *stacks; /* by lane */
    size_t stack_capacity;
    tr_gauge *gauges; /* by metric */
    size_t gauge_capacity;
    tr_arena arena;
};

/* In the tree the flags follow from the parent and the phase. They tell only spills apart. */
static inline unsigned tr_telling_flags(unsigned flags)
{
    return flags & TR_OVERFLOW ? flags : 0;
}

static inline tr_path **tr_path_chain(const tr_profile *profile, uint32_t parent, uint32_t phase,
                                      unsigned flags)
{
    uint64_t hash = parent * UINT64_C(0xc2b2ae3d27d4eb4f) +
                    (tr_telling_flags(flags) << 28 | phase) * UINT64_C(0x9e3779b97f4a7c15);
    return &profile->chains[(hash >> 32) * profile->chain_count >> 32];
}

/* A child of `parent` in the tree, or with TR_OVERFLOW a spill of that root. NULL if there is none.
 */
static inline tr_path *tr_path_find(const tr_profile *profile, const tr_path *parent,
                                    uint32_t phase, unsigned flags)
{
    tr_path *path = *tr_path_chain(profile, parent->index, phase, flags);
    while (path && (path->phase != phase || path->parent != parent->index ||
                    tr_telling_flags(path->flags) != tr_telling_flags(flags)))
        path = path->next;
    return path;
}

tr_path *tr_path_add(tr_profile *profile, const tr_path *parent, uint32_t phase, unsigned flags);

/* A lane's stack, made at first use. It moves when a later lane's is made. */
tr_stack *tr_stack_of(tr_profile *profile, uint32_t lane);

/* Opens a frame, and counts nothing. */
tr_frame *tr_stack_push(tr_stack *stack, tr_path *path, uint64_t since_ns);

/* TR_IN_OWN_PHASE and TR_IN_OWN_GROUP for a begin of `phase` now, or -1 on failure. If it sets
 * `marks`, the frame of that begin may bear them, which saves the next call the work. */
int tr_stack_recursion(tr_stack *stack, const tr_trace *trace, uint32_t phase, tr_marks *marks);

#endif
