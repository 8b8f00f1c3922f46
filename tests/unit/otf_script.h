/* For the tests of the stream and its formats: a source that plays a list of events, a sink that
 * keeps one, and an empty folder to work in. */
#ifndef TESTS_OTF_SCRIPT_H
#define TESTS_OTF_SCRIPT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "otf/otf.h"
#include "otf/place.h"
#include "stream/driver.h"

enum { SCRIPT_LANES = 4 };

typedef struct {
    tr_source source;
    struct {
        tr_event *events;
        size_t count, capacity;
    } lanes[SCRIPT_LANES];
} script;

typedef struct {
    tr_cursor cursor;
    const tr_event *next;
    size_t left;
} script_cursor;

static inline ssize_t script_next(tr_cursor *cursor, const tr_event **events)
{
    script_cursor *self = (script_cursor *)cursor;
    size_t count = TR_MIN(self->left, TR_BATCH);
    *events = self->next;
    self->next = count ? self->next + count : NULL;
    self->left -= count;
    return (ssize_t)count;
}

static inline void script_close(tr_cursor *cursor)
{
    free(cursor);
}

static inline tr_cursor *script_open(tr_source *source, const tr_range *range)
{
    const script *self = (script *)source;
    script_cursor *cursor = tr_alloc(1, sizeof *cursor);
    *cursor = (script_cursor){{script_next, script_close},
                              self->lanes[range->lane].events,
                              self->lanes[range->lane].count};
    return &cursor->cursor;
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
    self->source.open = script_open;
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

/* A sink that keeps what it is given as a script, with no definitions. */
typedef struct {
    tr_sink sink;
    script *kept;
} keeper;

typedef struct {
    tr_writer writer;
    script *kept;
    uint32_t lane;
} lane_keeper;

static inline int keep_events(tr_writer *writer, const tr_event *events, size_t count)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    lane_keeper *self = (lane_keeper *)writer;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < count; i++) {
        tr_event event = events[i];
        if (event.kind == TR_ANNOTATION)
            event.text = tr_arena_text(&self->kept->source.trace.arena, event.text);
        script_add(self->kept, self->lane, event);
    }
    pthread_mutex_unlock(&lock);
    return 0;
}

static inline tr_writer *keep_lane(tr_sink *sink, const tr_segment *segment)
{
    lane_keeper *self = tr_alloc(1, sizeof *self);
    *self = (lane_keeper){{.write = keep_events, .destroy = tr_destroy_plain_writer},
                          ((keeper *)sink)->kept,
                          segment->lane};
    return &self->writer;
}

/* What a sink gets from the source. The caller frees it. */
static inline script *script_played_by(tr_source *source)
{
    keeper sink = {{.open = keep_lane}, script_new()};
    if (!source || tr_connect(source, &sink.sink) < 0)
        fail_msg("%s", tr_error());
    return sink.kept;
}

static inline void assert_same_events(const script *a, const script *b)
{
    for (size_t lane = 0; lane < SCRIPT_LANES; lane++) {
        assert_int_equal(a->lanes[lane].count, b->lanes[lane].count);
        for (size_t i = 0; i < a->lanes[lane].count; i++) {
            const tr_event *is = &a->lanes[lane].events[i], *wanted = &b->lanes[lane].events[i];
            assert_int_equal(is->ns, wanted->ns);
            assert_int_equal(is->kind, wanted->kind);
            assert_int_equal(is->id, wanted->id);
            if (tr_event_kinds[is->kind].payload == TR_TEXT)
                assert_string_equal(is->text, wanted->text);
            else if (tr_event_kinds[is->kind].payload != TR_NO_PAYLOAD)
                assert_int_equal(is->amount, wanted->amount); /* a gauge's bits, too */
        }
    }
}

/* Reads an archive, which must have exactly the script's events. The caller frees the source. */
static inline tr_source *script_read_back(const script *expected, const char *anchor)
{
    tr_source *source = tr_otf2_source(anchor);
    script *read = script_played_by(source);
    assert_same_events(read, expected);
    tr_source_free(&read->source);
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
