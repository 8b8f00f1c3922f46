/* Profiles of small runs whose figures can be worked out by hand, and of very large ones. */
#include "profile/compensate.h"
#include "profile_rig.h"

enum { MILLION = 1000000 };

static void recursion_counts_its_time_once(void **state)
{
    (void)state;
    rig *r = rig_new(SIZE_MAX);
    uint32_t a = rig_phase(r, "a", "g");
    for (uint64_t level = 0; level < 10; level++)
        rig_begin(r, 0, a, level);
    for (uint64_t level = 0; level < 10; level++)
        rig_end(r, 0, 91 + level);
    tr_summary *summary = rig_summary(r, 100);
    assert_int_equal(rig_row(r, "a")->figures.calls, 10);
    assert_int_equal(rig_row(r, "a")->figures.total_ns, 100);
    assert_int_equal(rig_row(r, "a")->figures.self_ns, 100);
    assert_int_equal(rig_row(r, "a")->min_ns, 82);
    assert_int_equal(summary->groups[0].figures.total_ns, 100);
    assert_int_equal(summary->node_count, 11);
    rig_free(r);
}

static void slices_are_one_call_and_each_in_the_histogram(void **state)
{
    (void)state;
    rig *r = rig_new(SIZE_MAX);
    uint32_t a = rig_phase(r, "a", "");
    rig_slice(r, 0, a, 0, 10);
    rig_fold(r, 0, (tr_event){.ns = 50, .kind = TR_RESUME, .id = a});
    rig_end(r, 0, 80);
    rig_summary(r, 80);
    const tr_row *row = rig_row(r, "a");
    assert_int_equal(row->figures.calls, 1);
    assert_int_equal(row->figures.total_ns, 40);
    assert_int_equal(row->min_ns, 10);
    assert_int_equal(row->max_ns, 30);
    rig_free(r);
}

static void open_phases_count_up_to_the_end_and_stay_open(void **state)
{
    (void)state;
    rig *r = rig_new(SIZE_MAX);
    rig_end(r, 0, 1);
    rig_begin(r, 0, rig_phase(r, "a", ""), 5);
    rig_summary(r, 25);
    assert_int_equal(rig_row(r, "a")->figures.total_ns, 20);
    rig_end(r, 0, 35);
    rig_summary(r, 99);
    assert_int_equal(rig_row(r, "a")->figures.total_ns, 30);
    rig_free(r);
}

static void pauses_are_rows_of_their_own_outside_the_tree(void **state)
{
    (void)state;
    rig *r = rig_new(SIZE_MAX);
    uint32_t gc = rig_lane(r, TR_LANE_GC);
    uint32_t told = tr_define_metric(&r->trace, &TR_GC_METRIC);
    rig_begin(r, gc, rig_phase(r, "major", "gc"), 10);
    rig_slice(r, gc, rig_phase(r, "minor", "gc"), 12, 17);
    rig_end(r, gc, 30);
    rig_begin(r, 0, rig_phase(r, "work", ""), 0);
    rig_fold(r, 0, (tr_event){.ns = 50, .kind = TR_GC, .id = told, .amount = 20});
    rig_end(r, 0, 50);
    tr_summary *summary = rig_summary(r, 100);
    assert_int_equal(summary->gc_ns, 20);
    assert_int_equal(rig_row(r, "work")->figures.gc_ns, 20);
    assert_int_equal(rig_row(r, "major")->kind, TR_LANE_GC);
    assert_int_equal(rig_row(r, "major")->figures.self_ns, 15);
    assert_int_equal(summary->node_count, 2);
    assert_int_equal(summary->metric_count, 0);
    rig_free(r);
}

static void the_overhead_of_several_processes_is_their_common_share(void **state)
{
    (void)state;
    rig *r = rig_new(SIZE_MAX);
    tr_process(&r->trace, 0)->end_ns = 100;
    tr_define_process(&r->trace, &(tr_process_def){.end_ns = 100});
    uint32_t pause = rig_phase(r, "major", "gc");
    rig_slice(r, rig_lane(r, TR_LANE_GC), pause, 0, 90);
    rig_slice(r, rig_lane(r, TR_LANE_GC), pause, 0, 60);
    assert_int_equal(rig_summary(r, 100)->gc_ns, 75);
    rig_free(r);
}

static void samples_are_never_added_to_recorded_time(void **state)
{
    (void)state;
    rig *r = rig_new(SIZE_MAX);
    uint32_t lane = rig_lane(r, TR_LANE_SAMPLES);
    tr_phase_def collect = {.name = "collect", .sampled = true, .collector = true};
    rig_slice(r, 0, rig_phase(r, "work", ""), 0, 100);
    rig_begin(r, lane, tr_define_phase(&r->trace, &(tr_phase_def){.name = "f", .sampled = true}),
              0);
    rig_begin(r, lane, tr_define_phase(&r->trace, &collect), 10);
    rig_slice(r, lane, tr_define_phase(&r->trace, &(tr_phase_def){.name = "copy", .sampled = true}),
              20, 30);
    rig_end(r, lane, 40);
    rig_end(r, lane, 80);
    tr_summary *summary = rig_summary(r, 100);
    assert_int_equal(summary->busy_ns[TR_LANE_THREAD], 100);
    assert_int_equal(summary->busy_ns[TR_LANE_SAMPLES], 80);
    assert_int_equal(summary->sampled_gc_ns, 30);
    assert_int_equal(summary->group_count, 2);
    assert_int_equal(rig_row(r, "f")->figures.calls, 0);
    assert_int_equal(rig_row(r, "f")->figures.gc_ns, 30);
    assert_int_equal(rig_row(r, "copy")->figures.gc_ns, 10);
    rig_free(r);
}

static void a_gauge_keeps_its_latest_value_whichever_lane_comes_last(void **state)
{
    (void)state;
    rig *r = rig_new(SIZE_MAX);
    uint32_t level = tr_define_metric(&r->trace, &(tr_metric_def){"level", "", TR_GAUGE});
    tr_define_metric(&r->trace, &(tr_metric_def){"never set", "", TR_GAUGE});
    rig_fold(r, 0, (tr_event){.ns = 9, .kind = TR_SET, .id = level, .value = 2.5});
    rig_fold(r, rig_lane(r, TR_LANE_THREAD), (tr_event){.ns = 3, .kind = TR_SET, .id = level});
    tr_summary *summary = rig_summary(r, 10);
    assert_int_equal(summary->metric_count, 1);
    assert_true(summary->metrics[0].value == 2.5);
    rig_free(r);
}

/* 100 calls of 5 ns of work each, and 300 ns of the caller's own. A pair costs 20 ns, 8 inside. */
static void compensation_leaves_the_work(void **state)
{
    (void)state;
    rig *r = rig_new(SIZE_MAX);
    r->trace.run.pair_ps = 20000;
    r->trace.run.inner_ps = 8000;
    rig_begin(r, 0, rig_phase(r, "caller", ""), 0);
    for (uint64_t at = 0; at < 2500; at += 25)
        rig_slice(r, 0, rig_phase(r, "tiny", ""), at, at + 13);
    rig_end(r, 0, 2808);
    tr_summary *summary = rig_summary(r, 2820);
    assert_true(tr_row_is_mostly_probes(summary, rig_row(r, "tiny")));
    assert_false(tr_row_is_mostly_probes(summary, rig_row(r, "caller")));
    for (int time = 0; time < 2; time++) {
        assert_int_equal(tr_summary_compensate(summary), 0);
        assert_int_equal(rig_row(r, "tiny")->figures.total_ns, 500);
        assert_int_equal(rig_row(r, "tiny")->median_ns, 5);
        assert_int_equal(rig_row(r, "caller")->figures.self_ns, 300);
        assert_int_equal(rig_row(r, "caller")->figures.total_ns, 800);
        assert_int_equal(summary->nodes[1].figures.self_ns, 300);
        assert_int_equal(summary->groups[0].figures.total_ns, 800);
        assert_int_equal(summary->threads[0].figures.total_ns, 800);
        assert_int_equal(tr_summary_duration(summary), 800);
    }

    r->trace.run.pair_ps = r->trace.run.inner_ps = 900000;
    summary = rig_summary(r, 2820);
    assert_int_equal(tr_summary_compensate(summary), 0);
    assert_int_equal(rig_row(r, "caller")->figures.total_ns, 0);
    assert_int_equal(rig_row(r, "caller")->figures.self_ns, 0);
    assert_int_equal(rig_row(r, "tiny")->max_ns, 0);
    rig_free(r);
}

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void assert_within_two_percent(uint64_t value, uint64_t exact)
{
    assert_in_range(value, exact - exact / 50, exact + exact / 50);
}

static void percentiles_are_within_two_percent(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        uint64_t random = seed;
        uint64_t lengths[1000];
        size_t count = 1 + next_random(&random, seed % 2 ? 1000 : 5);
        unsigned octaves = 1 + next_random(&random, 52);
        rig *r = rig_new(SIZE_MAX);
        uint64_t now = 0;
        for (size_t i = 0; i < count; i++) {
            lengths[i] =
                (uint64_t)next_random(&random, 4096) << next_random(&random, octaves) >> 11;
            rig_slice(r, 0, rig_phase(r, "a", ""), now, now + lengths[i]);
            now += lengths[i];
        }
        qsort(lengths, count, sizeof *lengths, by_value);
        tr_summary *summary = rig_summary(r, now);
        const tr_row *rows[] = {summary->phases, summary->groups, summary->threads};
        for (size_t i = 0; i < TR_COUNT(rows); i++) {
            assert_int_equal(rows[i]->min_ns, lengths[0]);
            assert_int_equal(rows[i]->max_ns, lengths[count - 1]);
            assert_within_two_percent(rows[i]->median_ns, lengths[(count + 1) / 2 - 1]);
            assert_within_two_percent(rows[i]->p99_ns, lengths[(count * 99 + 99) / 100 - 1]);
        }
        rig_free(r);
    }
}

/* Each of these would take hours if any step were quadratic. */
static void a_million_phases_side_by_side_or_nested(void **state)
{
    (void)state;
    rig *r = rig_new(SIZE_MAX);
    for (uint32_t i = 0; i < MILLION; i++) {
        uint32_t phase = tr_define_phase(&r->trace, &(tr_phase_def){.name = "p", .line = i});
        rig_begin(r, 0, phase, i);
        if (i < MILLION / 2)
            rig_end(r, 0, i + 1);
    }
    for (uint32_t i = MILLION / 2; i < MILLION; i++)
        rig_end(r, 0, MILLION);
    tr_summary *summary = rig_summary(r, MILLION);
    assert_int_equal(summary->phase_count, MILLION);
    assert_int_equal(summary->phases[MILLION / 2].figures.total_ns, MILLION / 2);
    assert_int_equal(summary->groups[0].figures.total_ns, MILLION);
    rig_free(r);
}

static void a_million_levels_past_the_cap(void **state)
{
    (void)state;
    rig *r = rig_new(TR_RUNNING_PATHS);
    uint32_t phases[] = {rig_phase(r, "even", ""), rig_phase(r, "odd", "")};
    for (uint32_t i = 0; i < MILLION; i++)
        rig_begin(r, 0, phases[i % 2], i);
    tr_summary *summary = rig_summary(r, MILLION);
    assert_int_equal(summary->node_count, 1 + TR_RUNNING_PATHS + 1);
    assert_string_equal(summary->phases[summary->nodes[TR_RUNNING_PATHS + 1].phase].name,
                        TR_OTHER_NAME);
    assert_int_equal(summary->nodes[TR_RUNNING_PATHS + 1].figures.calls,
                     MILLION - TR_RUNNING_PATHS);
    assert_int_equal(rig_row(r, "odd")->figures.calls, MILLION / 2);
    assert_int_equal(rig_row(r, "odd")->figures.total_ns, MILLION - 1);
    assert_int_equal(rig_row(r, "odd")->figures.self_ns, MILLION / 2);
    rig_free(r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_counts_its_time_once),
        cmocka_unit_test(slices_are_one_call_and_each_in_the_histogram),
        cmocka_unit_test(open_phases_count_up_to_the_end_and_stay_open),
        cmocka_unit_test(pauses_are_rows_of_their_own_outside_the_tree),
        cmocka_unit_test(the_overhead_of_several_processes_is_their_common_share),
        cmocka_unit_test(samples_are_never_added_to_recorded_time),
        cmocka_unit_test(a_gauge_keeps_its_latest_value_whichever_lane_comes_last),
        cmocka_unit_test(compensation_leaves_the_work),
        cmocka_unit_test(percentiles_are_within_two_percent),
        cmocka_unit_test(a_million_phases_side_by_side_or_nested),
        cmocka_unit_test(a_million_levels_past_the_cap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
