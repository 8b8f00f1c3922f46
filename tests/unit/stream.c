/* What tr_connect does to a lane. Events are written as "A(10", ")A20" and "=1@5". */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "stream/stream.h"

static const char *given;
static char taken[256];

static tr_event parse(const char *word)
{
    if (word[0] == '=')
        return (tr_event){strtoull(word + 3, NULL, 10), TR_SET, 0, {.value = word[1] - '0'}};
    bool end = word[0] == ')';
    return (tr_event){
        strtoull(word + 2, NULL, 10), end ? TR_END : TR_BEGIN, (uint32_t)(word[end] - 'A'), {0}};
}

static int play(tr_source *source, tr_sink *out)
{
    (void)source;
    tr_event events[32];
    size_t count = 0;
    for (const char *word = given; *word; word += strspn(word, " ")) {
        events[count++] = parse(word);
        word += strcspn(word, " ");
    }
    return out->begin_lane(out, 0) < 0 || out->events(out, events, count) < 0 ? -1
                                                                              : out->end_lane(out);
}

static int take(tr_sink *sink, const tr_event *events, size_t count)
{
    (void)sink;
    for (const tr_event *event = events; event < events + count; event++) {
        char name = (char)('A' + event->id);
        char head[] = {name, '(', 0, 0};
        if (event->kind == TR_END)
            snprintf(head, sizeof head, ")%c", name);
        if (event->kind == TR_SET)
            snprintf(head, sizeof head, "=%c@", (char)('0' + (int)event->value));
        size_t length = strlen(taken);
        snprintf(taken + length, sizeof taken - length, "%s%s%d", length ? " " : "", head,
                 (int)event->ns);
    }
    return 0;
}

/* The process lasts from 0 to 100. */
static tr_run run_through(const char *events, uint64_t from, uint64_t until)
{
    tr_source source = {.trace.run.end_ns = 100, .play = play, .from_ns = from, .until_ns = until};
    for (char name[] = "A"; *name <= 'C'; ++*name)
        tr_define_phase(&source.trace, &(tr_phase_def){.name = name});
    tr_define_metric(&source.trace, &(tr_metric_def){.kind = TR_GAUGE});
    tr_define_process(&source.trace, &(tr_process_def){.end_ns = 100});
    tr_define_lane(&source.trace, &(tr_lane_def){0});
    given = events;
    taken[0] = '\0';
    assert_int_equal(tr_connect(&source, &(tr_sink){.events = take}), 0);
    tr_run run = source.trace.run;
    tr_trace_free(&source.trace);
    return run;
}

static void nesting_and_time_are_repaired(void **state)
{
    (void)state;
    tr_run run = run_through(")C1 A(10 B(20 )C25 A(15 )A30 )A40 )B50 C(60", 0, 0);
    assert_string_equal(taken, "A(10 B(20 A(25 )A30 )B40 )A40 C(60 )C100");
    assert_int_equal(run.unclosed, 2);
    assert_int_equal(run.stray_ends, 3);
}

static void a_window_cuts_phases_and_keeps_the_gauges_value(void **state)
{
    (void)state;
    tr_run run = run_through("=1@1 =2@2 A(5 B(6 )B7 B(10 )B30 C(40 )C80 )A90", 20, 50);
    assert_string_equal(taken, "=2@20 A(20 B(20 )B30 C(40 )C50 )A50");
    assert_true(run.start_ns == 20 && run.end_ns == 50 && run.unclosed == 0);
}

static void a_window_inside_one_phase_has_that_phase(void **state)
{
    (void)state;
    run_through("A(5 )A90", 20, 50);
    assert_string_equal(taken, "A(20 )A50");
    run_through("A(5 )A10 B(60 )B70", 20, 50);
    assert_string_equal(taken, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nesting_and_time_are_repaired),
        cmocka_unit_test(a_window_cuts_phases_and_keeps_the_gauges_value),
        cmocka_unit_test(a_window_inside_one_phase_has_that_phase),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
