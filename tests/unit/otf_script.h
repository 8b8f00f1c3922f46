/* For the tests of the OTF writers and reader: a source that plays a list of events, a sink that
 * compares with one, and an empty folder to work in. */
#ifndef TESTS_OTF_SCRIPT_H
#define TESTS_OTF_SCRIPT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "otf/otf.h"
#include "otf/place.h"

enum { SCRIPT_LANES = 4 };

typedef struct {
    tr_source source;
    struct {
        tr_event *events;
        size_t count, capacity;
    } lanes[SCRIPT_LANES];
} script;

static inline int script_play(tr_source *source, tr_sink *out)
{
    const script *self = (script *)source;
    for (uint32_t lane = 0; lane < SCRIPT_LANES; lane++)
        if (self->lanes[lane].count > 0 &&
            (out->begin_lane(out, lane) < 0 ||
             out->events(out, self->lanes[lane].events, self->lanes[lane].count) < 0 ||
             out->end_lane(out) < 0))
            return -1;
    return 0;
}

static inline void script_destroy(tr_source *source)
{
    script *self = (script *)source;
    for (size_t lane = 0; lane < SCRIPT_LANES; lane++)
        free(self->lanes[lane].events);
    free(self);
}

static inline script *script_new(void)
{
    script *self = tr_alloc(1, sizeof *self);
    self->source.play = script_play;
    self->source.destroy = script_destroy;
    return self;
}

static inline void script_add(script *self, uint32_t lane, tr_event event)
{
    size_t count = self->lanes[lane].count++;
    assert_int_equal(TR_RESERVE(self->lanes[lane].events, self->lanes[lane].capacity, count + 1),
                     0);
    self->lanes[lane].events[count] = event;
}

/* One process, whose `lanes` each have so many calls of one phase. */
static inline script *script_of_pairs(uint32_t lanes, uint64_t pairs)
{
    script *self = script_new();
    tr_trace *trace = &self->source.trace;
    tr_define_process(trace, &(tr_process_def){.command = "pairs", .rank = -1});
    tr_define_phase(trace, &(tr_phase_def){.name = "work"});
    for (uint32_t lane = 0; lane < lanes; lane++) {
        tr_define_lane(trace, &(tr_lane_def){.name = "thread"});
        for (uint64_t i = 0; i < 2 * pairs; i++)
            script_add(self, lane, (tr_event){.ns = 1000 * i, .kind = i % 2 ? TR_END : TR_BEGIN});
    }
    return self;
}

static inline int script_write(script *self, tr_sink *sink)
{
    int result = sink ? tr_connect(&self->source, sink) : -1;
    tr_sink_free(sink);
    return result;
}

typedef struct {
    tr_sink sink;
    const script *expected;
    uint32_t lane;
    size_t seen[SCRIPT_LANES];
} comparison;

static inline int comparison_begin_lane(tr_sink *sink, uint32_t lane)
{
    assert_in_range(lane, 0, SCRIPT_LANES - 1);
    ((comparison *)sink)->lane = lane;
    return 0;
}

static inline int comparison_events(tr_sink *sink, const tr_event *events, size_t count)
{
    comparison *self = (comparison *)sink;
    assert_true(self->seen[self->lane] + count <= self->expected->lanes[self->lane].count);
    for (const tr_event *event = events; event < events + count; event++) {
        const tr_event *wanted =
            &self->expected->lanes[self->lane].events[self->seen[self->lane]++];
        assert_int_equal(event->ns, wanted->ns);
        assert_int_equal(event->kind, wanted->kind);
        assert_int_equal(event->id, wanted->id);
        if (event->kind == TR_ANNOTATION)
            assert_string_equal(event->text, wanted->text);
        else if (event->kind > TR_END)
            assert_int_equal(event->amount, wanted->amount); /* a gauge's bits, too */
    }
    return 0;
}

/* Reads an archive, which must have exactly the script's events. The caller frees the source. */
static inline tr_source *script_read_back(const script *expected, const char *anchor)
{
    tr_source *source = tr_otf2_source(anchor);
    if (!source)
        fail_msg("%s", tr_error());
    comparison check = {.sink = {.begin_lane = comparison_begin_lane, .events = comparison_events},
                        .expected = expected};
    assert_int_equal(tr_connect(source, &check.sink), 0);
    for (size_t lane = 0; lane < SCRIPT_LANES; lane++)
        assert_int_equal(check.seen[lane], expected->lanes[lane].count);
    return source;
}

static inline int enter_empty_folder(void **state)
{
    const char *parent = getenv("TMPDIR");
    char *folder = *state = tr_format("%s/tracer-test-XXXXXX", parent ? parent : "/tmp");
    return folder && mkdtemp(folder) ? chdir(folder) : -1;
}

static inline int remove_test_folder(void **state)
{
    int result = chdir("/") < 0 ? -1 : tr_remove_folder(*state, 3);
    free(*state);
    return result;
}

#define TEST_IN_FOLDER(test)                                                                       \
    cmocka_unit_test_setup_teardown(test, enter_empty_folder, remove_test_folder)

#endif
