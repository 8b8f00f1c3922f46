/* What the driver does to lanes: repairs them, cuts them, and seeks in them.
 *
 * An event is written as a sign, a letter or digit, and its time: "(A10" and ")A20" for a slice,
 * "=1" for a gauge, "g5" for GC time, "'x" for an annotation, and "!A", "?A", "|A" and ".A" for the
 * marks of an unclosed phase, a stray end, a clipped slice and where the run stopped. The third
 * lane is the collector's. */
#include "otf_script.h"

#include <stdio.h>

static const char signs[TR_EVENT_KINDS + 1] = "(~)+='g!?|.";
static const char *const texts[] = {"x", "y", "z"};

enum { GAUGE, GC_TIME, COUNTER };

static tr_event parse(const char *word)
{
    tr_event event = {strtoull(word + 2, NULL, 10), strchr(signs, word[0]) - signs, .id = GAUGE};
    if (event.kind == TR_SET)
        event.value = word[1] - '0';
    else if (event.kind == TR_GC)
        event.id = GC_TIME, event.amount = word[1] - '0';
    else if (event.kind == TR_ANNOTATION)
        event.text = texts[word[1] - 'x'];
    else
        event.id = (uint32_t)(word[1] - 'A');
    return event;
}

static void print(FILE *out, const tr_event *event)
{
    int letter = event->kind == TR_SET          ? '0' + (int)event->value
                 : event->kind == TR_GC         ? '0' + (int)event->amount
                 : event->kind == TR_ANNOTATION ? *event->text
                                                : 'A' + (int)event->id;
    fprintf(out, " %c%c%d", signs[event->kind], letter, (int)event->ns);
}

/* One process, from 0 to `end_ns`, with two threads and a collector. */
static script *new_run(uint64_t end_ns)
{
    script *run = script_new();
    tr_trace *trace = &run->source.trace;
    trace->run.end_ns = end_ns;
    for (char name[] = "A"; *name <= 'C'; ++*name)
        tr_define_phase(trace, &(tr_phase_def){.name = name});
    tr_define_metric(trace, &(tr_metric_def){.kind = TR_GAUGE});
    tr_define_metric(trace, &TR_GC_METRIC);
    tr_define_metric(trace, &(tr_metric_def){.kind = TR_COUNTER});
    tr_define_key(trace, "key");
    tr_define_process(trace, &(tr_process_def){.end_ns = end_ns});
    for (int lane = 0; lane < 3; lane++)
        tr_define_lane(trace, &(tr_lane_def){.kind = lane == 2 ? TR_LANE_GC : TR_LANE_THREAD});
    return run;
}

/* Lanes are parted by "/". The run lasts until 100. */
static tr_run assert_becomes(const char *given, uint64_t from, uint64_t until, const char *expected)
{
    script *run = new_run(100);
    run->source.from_ns = from;
    run->source.until_ns = until;
    for (uint32_t lane = 0; *given; given += strcspn(given, " "), given += strspn(given, " ")) {
        if (*given == '/')
            lane++;
        else
            script_add(run, lane, parse(given));
    }
    script *played = script_played_by(&run->source);
    char taken[512] = " ";
    FILE *out = fmemopen(taken, sizeof taken, "w");
    for (uint32_t lane = 0; lane < SCRIPT_LANES; lane++) {
        fputs(lane > 0 && played->lanes[lane].count > 0 ? " /" : "", out);
        for (size_t i = 0; i < played->lanes[lane].count; i++)
            print(out, &played->lanes[lane].events[i]);
    }
    fclose(out);
    assert_string_equal(taken + 1, expected);
    tr_run outcome = run->source.trace.run;
    tr_source_free(&played->source);
    tr_source_free(&run->source);
    return outcome;
}

static void nesting_and_time_are_repaired_and_marked(void **state)
{
    (void)state;
    tr_run run =
        assert_becomes(")C1 (A10 (B20 )C25 (A15 )A30 )A40 )B50 (C60", 0, 0,
                       "?C1 (A10 (B20 ?C25 (A25 )A30 !B40 )B40 )A40 ?B50 (C60 .C100 !C100 )C100");
    assert_true(run.unclosed == 2 && run.stray_ends == 3);
}

static void a_cut_clips_slices_and_marks_them(void **state)
{
    (void)state;
    tr_run run = assert_becomes("(A5 (B6 )B7 ~B10 )B30 (C40 )C80 )A90", 20, 50,
                                "(A20 |A20 ~B20 |B20 )B30 (C40 |C50 )C50 |A50 )A50");
    assert_true(run.start_ns == 20 && run.end_ns == 50);
    assert_becomes("(A5 )A90", 20, 50, "(A20 |A20 |A50 )A50");
    assert_becomes("(A5 )A10 (B60 )B70", 20, 50, "");
}

static void a_cut_counts_only_the_repairs_inside_it(void **state)
{
    (void)state;
    tr_run run =
        assert_becomes(")C1 (A5 (B6 )A7 )C30 ?B35 (A40 )C60", 20, 50, "?C30 ?B35 (A40 |A50 )A50");
    assert_true(run.unclosed == 0 && run.stray_ends == 2);
}

static void a_clipped_slice_keeps_its_last_annotations(void **state)
{
    (void)state;
    assert_becomes("'z1 (A2 'x3 'y4 (B5 'z6 )B7 (C8 )C30 )A40", 20, 50,
                   "'z20 (A20 |A20 'y20 (C20 |C20 )C30 )A40");
}

static void a_gauge_enters_a_cut_with_the_value_that_any_lane_gave_it_last(void **state)
{
    (void)state;
    assert_becomes("=1001 =2009 / =3005 (A30 )A40", 20, 50, "=220 / (A30 )A40");
}

static void gc_time_is_that_of_the_pauses_inside_the_cut(void **state)
{
    (void)state;
    /* Of the pauses 18-22 and 48-53, each has 2 inside. */
    assert_becomes("(A1 g430 )A30 (B40 g560 )B60 / (A2 g970 )A70 / (C18 )C22 (C48 )C53", 20, 50,
                   "(A20 |A20 g230 )A30 (B40 g250 |B50 )B50 / (A20 |A20 g450 |A50 )A50 / "
                   "(C20 |C20 )C22 (C48 |C50 )C50");
}

enum { LONG_LANE = 1000000 };

/* Deep enough in counters, gauges and annotations that a wrong seek point would show. */
static script *long_run(void)
{
    script *run = new_run(LONG_LANE);
    unsigned seed = 1;
    uint32_t open[8];
    size_t depth = 0;
    for (uint64_t ns = 0; ns < LONG_LANE || depth > 0; ns++) {
        int pick = ns < LONG_LANE ? rand_r(&seed) % 1000 : 999;
        tr_event event = {TR_MIN(ns, LONG_LANE), TR_ADD, COUNTER, {pick}};
        if (pick == 0)
            event.kind = TR_SET, event.id = GAUGE, event.value = (double)ns;
        else if (pick < 20)
            event.kind = TR_ANNOTATION, event.id = 0, event.text = texts[pick % 3];
        else if (pick < 500 && depth < TR_COUNT(open))
            event.kind = TR_BEGIN, event.id = open[depth++] = (uint32_t)pick % 3;
        else if (pick >= 550 && depth > 0)
            event.kind = TR_END, event.id = open[--depth];
        script_add(run, 0, event);
    }
    assert_int_equal(script_write(run, tr_otf2_sink("out")), 0);
    return run;
}

static script *cut_of(const char *anchor, uint64_t from, uint64_t until, bool has_points)
{
    tr_source *source = tr_otf2_source(anchor);
    assert_int_equal(source->seek_tables != NULL, has_points);
    source->from_ns = from;
    source->until_ns = until;
    script *cut = script_played_by(source);
    assert_int_equal(source->trace.run.damaged_parts, 0);
    tr_source_free(source);
    return cut;
}

static void seeking_gives_what_reading_from_the_start_does(void **state)
{
    (void)state;
    tr_source_free(&long_run()->source);
    for (uint64_t from = 30207; from < LONG_LANE; from += from < 30210 ? 1 : 199999) {
        script *sought = cut_of("out.otf2", from, from + 40000, true);
        assert_int_equal(rename("out/0.idx", "index"), 0);
        script *read = cut_of("out.otf2", from, from + 40000, false);
        assert_int_equal(rename("index", "out/0.idx"), 0);
        assert_true(read->lanes[0].count > 40000);
        assert_same_events(sought, read);
        tr_source_free(&sought->source);
        tr_source_free(&read->source);
    }
}

static void a_lane_that_is_written_in_segments_is_whole_and_can_be_sought(void **state)
{
    (void)state;
    script *run = long_run();
    tr_source *source = tr_otf2_source("out.otf2");
    assert_int_equal(script_write((script *)source, tr_otf2_sink("copy")), 0);
    tr_source_free(source);
    tr_source_free(script_read_back(run, "copy.otf2"));

    script *original = cut_of("out.otf2", 900000, 0, true),
           *copy = cut_of("copy.otf2", 900000, 0, true);
    assert_same_events(copy, original);
    tr_source_free(&original->source);
    tr_source_free(&copy->source);
    tr_source_free(&run->source);
}

static void a_damaged_index_only_makes_seeking_slower(void **state)
{
    (void)state;
    tr_source_free(&long_run()->source);
    script *expected = cut_of("out.otf2", 900000, 901000, true);
    FILE *index = fopen("out/0.idx", "r+");
    assert_true(fseek(index, 500, SEEK_SET) == 0 && fputs("damage", index) >= 0 &&
                fclose(index) == 0);
    script *cut = cut_of("out.otf2", 900000, 901000, true);
    assert_same_events(cut, expected);
    tr_source_free(&cut->source);
    tr_source_free(&expected->source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nesting_and_time_are_repaired_and_marked),
        cmocka_unit_test(a_cut_clips_slices_and_marks_them),
        cmocka_unit_test(a_cut_counts_only_the_repairs_inside_it),
        cmocka_unit_test(a_clipped_slice_keeps_its_last_annotations),
        cmocka_unit_test(a_gauge_enters_a_cut_with_the_value_that_any_lane_gave_it_last),
        cmocka_unit_test(gc_time_is_that_of_the_pauses_inside_the_cut),
        TEST_IN_FOLDER(seeking_gives_what_reading_from_the_start_does),
        TEST_IN_FOLDER(a_lane_that_is_written_in_segments_is_whole_and_can_be_sought),
        TEST_IN_FOLDER(a_damaged_index_only_makes_seeking_slower),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
