/* A trace and its profile, for tests to feed by hand. */
#ifndef TESTS_PROFILE_RIG_H
#define TESTS_PROFILE_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "drain/checkpoint.h"

enum { RIG_LANES = 4 };

typedef struct {
    tr_trace trace;
    tr_profile *profile;
    tr_tally tallies[RIG_LANES];
    tr_summary *summary;
} rig;

static inline uint32_t rig_lane(rig *r, tr_lane_kind kind)
{
    return tr_define_lane(&r->trace, &(tr_lane_def){.name = "lane", .kind = kind});
}

/* Lane 0 is a thread's. */
static inline rig *rig_new(size_t max_paths)
{
    rig *r = tr_alloc(1, sizeof *r);
    tr_define_process(&r->trace, &(tr_process_def){.command = "test", .rank = -1});
    rig_lane(r, TR_LANE_THREAD);
    for (uint32_t lane = 0; lane < RIG_LANES; lane++)
        r->tallies[lane] = (tr_tally){lane, .state.arena = &r->trace.arena};
    r->profile = tr_profile_new(&r->trace, max_paths);
    return r;
}

static inline void rig_free(rig *r)
{
    tr_summary_free(r->summary);
    for (size_t lane = 0; lane < RIG_LANES; lane++)
        tr_part_free(r->tallies[lane].part);
    tr_profile_free(r->profile);
    tr_trace_free(&r->trace);
    free(r);
}

static inline uint32_t rig_phase(rig *r, const char *name, const char *group)
{
    return tr_define_phase(&r->trace, &(tr_phase_def){.name = name, .group = group});
}

static inline void rig_fold(rig *r, uint32_t lane, tr_event event)
{
    assert_int_equal(tr_tally_fold(&r->tallies[lane], &r->trace, &event, 1), 0);
}

static inline void rig_begin(rig *r, uint32_t lane, uint32_t phase, uint64_t ns)
{
    rig_fold(r, lane, (tr_event){.ns = ns, .kind = TR_BEGIN, .id = phase});
}

static inline void rig_end(rig *r, uint32_t lane, uint64_t ns)
{
    rig_fold(r, lane, (tr_event){.ns = ns, .kind = TR_END});
}

static inline void rig_slice(rig *r, uint32_t lane, uint32_t phase, uint64_t from, uint64_t until)
{
    rig_begin(r, lane, phase, from);
    rig_end(r, lane, until);
}

/* The lanes hand in their parts, and the profile is packed as for a checkpoint. */
static inline tr_packer rig_pack(rig *r)
{
    tr_packer packed = {0};
    tr_pack(&packed, r->trace.lanes.count);
    for (uint32_t lane = 0; lane < r->trace.lanes.count; lane++) {
        assert_int_equal(tr_tally_hand_in(&r->tallies[lane], &r->profile), 0);
        tr_tally_pack(&r->tallies[lane], &packed);
    }
    tr_linker_pack(&(tr_linker){0}, &packed);
    tr_profile_pack(r->profile, &packed);
    return packed;
}

/* The summary of a run that ends at `ns`, through a checkpoint; it lasts until the next one. */
static inline tr_summary *rig_summary(rig *r, uint64_t ns)
{
    tr_packer packed = rig_pack(r);
    tr_unpacker in = tr_unpacker_of(packed.data, packed.size);
    tr_checkpoint copy = {.trace = &r->trace};
    assert_int_equal(tr_checkpoint_load(&copy, 2, &in), 0);
    r->trace.run.end_ns = ns;
    tr_summary_free(r->summary);
    r->summary = tr_checkpoint_summarize(&copy, &r->trace.run, (tr_moment){r->trace.run.end_ns, 0});
    assert_non_null(r->summary);
    tr_checkpoint_free(&copy);
    free(packed.data);
    return r->summary;
}

static inline const tr_row *row_named(const tr_row *rows, size_t count, const char *name)
{
    static const tr_row never_ran;
    for (size_t i = 0; i < count; i++)
        if (strcmp(rows[i].name, name) == 0)
            return &rows[i];
    return &never_ran;
}

static inline const tr_row *rig_row(const rig *r, const char *name)
{
    return row_named(r->summary->phases, r->summary->phase_count, name);
}

static inline uint32_t next_random(uint64_t *state, uint32_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 33) % limit;
}

#endif
