/* Seeded random runs, beside a model that follows the definitions with no regard for speed. */
#include <errno.h>

#include "profile/compensate.h"
#include "profile/json.h"
#include "profile_rig.h"

enum {
    PHASES = 6,
    GROUPS = 3,
    LANES = 3,
    COUNTERS = 2,
    DEEPEST = 40,
    STEPS = 60,
    MILLISECOND = 1000000
};

static const char *const names[PHASES] = {"a", "b", "c", "d", "e", "f"};

typedef struct {
    uint64_t calls, slices, total_ns, self_ns, outer_slices, child_slices, inner_slices;
    int64_t amounts[COUNTERS];
} model_row;

typedef struct {
    model_row phases[PHASES], groups[GROUPS], threads[LANES];
    uint32_t stacks[LANES][DEEPEST];
    size_t depths[LANES];
    uint64_t now[LANES], random;
} model;

/* The rows that are open on a lane, each once. Returns how many. */
static size_t open_rows(model *m, size_t lane, model_row **rows)
{
    size_t count = 0;
    for (uint32_t id = 0; id < PHASES + GROUPS; id++) {
        bool open = false;
        for (size_t level = 0; level < m->depths[lane]; level++) {
            uint32_t phase = m->stacks[lane][level];
            open |= id == phase || id == PHASES + phase % GROUPS;
        }
        if (open)
            rows[count++] = id < PHASES ? &m->phases[id] : &m->groups[id - PHASES];
    }
    if (count > 0)
        rows[count++] = &m->threads[lane];
    return count;
}

typedef struct {
    model_row *of[3];
} row_trio;

static row_trio rows_of(model *m, size_t lane, uint32_t phase)
{
    return (row_trio){{&m->phases[phase], &m->groups[phase % GROUPS], &m->threads[lane]}};
}

static row_trio innermost(model *m, size_t lane)
{
    return rows_of(m, lane, m->stacks[lane][m->depths[lane] - 1]);
}

static void pass_time(model *m, size_t lane, uint64_t ns)
{
    model_row *open[PHASES + GROUPS + 1];
    for (size_t i = open_rows(m, lane, open); i-- > 0;)
        open[i]->total_ns += ns;
    for (size_t i = 0; i < 3 && m->depths[lane] > 0; i++)
        innermost(m, lane).of[i]->self_ns += ns;
    m->now[lane] += ns;
}

static void model_begin(model *m, size_t lane, const tr_event *event)
{
    model_row *open[PHASES + GROUPS + 1];
    size_t count = open_rows(m, lane, open);
    for (size_t i = 0; i < count; i++)
        open[i]->inner_slices++;
    for (size_t i = 0; i < 3; i++) {
        model_row *row = rows_of(m, lane, event->id).of[i];
        row->slices++;
        row->calls += event->kind == TR_BEGIN;
        row->outer_slices++;
        for (size_t j = 0; j < count; j++)
            row->outer_slices -= open[j] == row;
        if (count > 0)
            innermost(m, lane).of[i]->child_slices++;
    }
    m->stacks[lane][m->depths[lane]++] = event->id;
}

static tr_event random_event(model *m, size_t lane, uint32_t phases)
{
    pass_time(m, lane, next_random(&m->random, 100));
    tr_event event = {.ns = m->now[lane], .kind = TR_END};
    uint32_t choice = next_random(&m->random, 20);
    if (choice < 9 && m->depths[lane] < DEEPEST) {
        event.kind = choice == 0 ? TR_RESUME : TR_BEGIN;
        event.id = next_random(&m->random, phases);
        model_begin(m, lane, &event);
    } else if (choice >= 18) {
        event.kind = TR_ADD;
        event.id = choice - 18;
        event.amount = (int64_t)next_random(&m->random, 100) - 30;
        model_row *open[PHASES + GROUPS + 1] = {&m->threads[lane]};
        size_t count = open_rows(m, lane, open);
        for (size_t i = 0; i < TR_MAX(count, 1); i++)
            open[i]->amounts[event.id] += event.amount;
    } else if (m->depths[lane] > 0) {
        m->depths[lane]--;
    }
    return event;
}

static void assert_row(const tr_summary *summary, const tr_row *row, const model_row *expected)
{
    model_row is = {
        row->figures.calls, row->figures.slices, row->figures.total_ns, row->figures.self_ns,
        row->outer_slices,  row->child_slices,   row->inner_slices,     {0}};
    for (tr_amount gain = TR_BEFORE_AMOUNTS; tr_next_amount(summary, &row->figures, &gain);)
        is.amounts[gain.metric] = gain.amount;
    assert_memory_equal(&is, expected, sizeof is);
}

static void assert_summary(const tr_summary *summary, const model *m)
{
    for (size_t i = 0; i < PHASES; i++)
        assert_row(summary, row_named(summary->phases, summary->phase_count, names[i]),
                   &m->phases[i]);
    for (size_t i = 0; i < GROUPS; i++)
        assert_row(summary, row_named(summary->groups, summary->group_count, names[i]),
                   &m->groups[i]);
    model_row left = {0};
    for (size_t i = 0; i < LANES; i++) {
        assert_row(summary, &summary->threads[i], &m->threads[i]);
        left.calls += m->threads[i].calls;
        left.self_ns += m->threads[i].self_ns;
        left.amounts[0] += m->threads[i].amounts[0];
    }
    for (size_t i = 1; i < summary->node_count; i++) {
        left.calls -= summary->nodes[i].figures.calls;
        left.self_ns -= summary->nodes[i].figures.self_ns;
    }
    assert_int_equal(left.calls, 0);
    assert_int_equal(left.self_ns, 0);
    assert_int_equal(left.amounts[0], summary->metrics[0].sum);
}

static void repack(rig *r, size_t cap)
{
    tr_packer packed = {0};
    tr_profile_pack(r->profile, &packed);
    tr_profile_free(r->profile);
    tr_unpacker in = tr_unpacker_of(packed.data, packed.size);
    r->profile = tr_profile_unpack(&r->trace, cap, &in);
    assert_non_null(r->profile);
    free(packed.data);
}

/* Lanes take turns, and now and then one hands in its part or the profile is packed and unpacked.
 */
static rig *random_run(model *m, size_t cap, size_t steps)
{
    rig *r = rig_new(cap);
    for (size_t i = 0; i < PHASES; i++)
        rig_phase(r, names[i], names[i % GROUPS]);
    for (size_t i = 0; i < COUNTERS; i++)
        tr_define_metric(&r->trace, &(tr_metric_def){.name = names[i]});
    for (size_t i = 1; i < LANES; i++)
        rig_lane(r, TR_LANE_THREAD);
    uint32_t phases = 1 + next_random(&m->random, PHASES);
    for (size_t step = 0; step < steps; step++) {
        tr_event batch[32];
        size_t count = 1 + next_random(&m->random, TR_COUNT(batch));
        for (size_t i = 0; i < count; i++)
            batch[i] = random_event(m, step % LANES, phases);
        assert_int_equal(tr_tally_fold(&r->tallies[step % LANES], &r->trace, batch, count), 0);
        if (next_random(&m->random, 4) == 0)
            assert_int_equal(tr_tally_hand_in(&r->tallies[step % LANES], &r->profile), 0);
        if (next_random(&m->random, 10) == 0)
            repack(r, cap);
    }
    return r;
}

static void figures_are_right_under_any_cap(void **state)
{
    (void)state;
    const size_t caps[] = {0, 1, 7, 50, SIZE_MAX};
    for (uint64_t seed = 0; seed < 500; seed++) {
        model m = {.random = seed};
        rig *r = random_run(&m, caps[seed % TR_COUNT(caps)], STEPS);
        uint64_t end = MILLISECOND;
        for (size_t lane = 0; lane < LANES; lane++) {
            pass_time(&m, lane, end - m.now[lane]);
            /* A checkpoint is loaded with a cap of its own, so it closes only what fits under any.
             */
            while (caps[seed % TR_COUNT(caps)] != SIZE_MAX && r->tallies[lane].state.depth > 0)
                rig_end(r, lane, end);
        }
        assert_summary(rig_summary(r, end), &m);
        rig_free(r);
    }
}

/* Gives false if it is refused. */
static bool use_checkpoint(const rig *r, const unsigned char *bytes, size_t size, FILE *nowhere)
{
    tr_checkpoint loaded = {.trace = &r->trace};
    tr_unpacker in = tr_unpacker_of(bytes, size);
    bool taken = tr_checkpoint_load(&loaded, 2, &in) == 0;
    assert_true(taken || errno == EBADMSG);
    tr_summary *summary =
        taken ? tr_checkpoint_summarize(&loaded, &r->trace.run, (tr_moment){r->trace.run.end_ns, 0})
              : NULL;
    if (summary) {
        assert_int_equal(tr_summary_compensate(summary), 0);
        tr_summary_json(nowhere, summary, &(tr_view){0});
    }
    tr_summary_free(summary);
    tr_checkpoint_free(&loaded);
    return taken;
}

static void a_damaged_checkpoint_is_refused_or_harmless(void **state)
{
    (void)state;
    FILE *nowhere = fopen("/dev/null", "w");
    model m = {.random = 3};
    rig *r = random_run(&m, 7, 6);
    tr_packer packed = rig_pack(r);
    for (size_t size = 0; size <= packed.size; size++)
        assert_int_equal(use_checkpoint(r, packed.data, size, nowhere), size == packed.size);
    for (size_t bit = 0; bit < packed.size * 8; bit++) {
        packed.data[bit / 8] ^= 1U << bit % 8;
        use_checkpoint(r, packed.data, packed.size, nowhere);
        packed.data[bit / 8] ^= 1U << bit % 8;
    }
    free(packed.data);
    rig_free(r);
    fclose(nowhere);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_are_right_under_any_cap),
        cmocka_unit_test(a_damaged_checkpoint_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
