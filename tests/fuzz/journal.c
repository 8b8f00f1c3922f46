/* Journals with any damage. The input chooses one of three true journals, changes words of it and
 * may cut it short. It is then read both ways, and what comes out must be a sound stream. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "journal/journal.h"
#include "record/status.h"
#include "tracer.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* This takes the place of zlib's, so that every check passes and the damage goes deeper. */
uLong crc32_z(uLong start, const Bytef *bytes, z_size_t size)
{
    (void)start, (void)bytes, (void)size;
    return 0;
}

typedef struct {
    int fd;
    uint64_t *words;
    size_t count;
    size_t *targets; /* the words worth changing: the first of each stretch that is not zeros */
    size_t target_count;
} sample;

static sample samples[3];

static void record(tracer_t *tracer, int pairs)
{
    tracer_phase_t *outer = tracer_phase_define_at(tracer, "outer", "group", "file.c", 7);
    tracer_phase_t *inner = tracer_phase_define(tracer, "inner");
    tracer_track_t *fiber = tracer_track_open(tracer, "fiber");
    tracer_track_reenter(fiber, inner);
    tracer_track_name(fiber, "renamed");
    tracer_phase_begin(outer);
    tracer_gc_begin(inner);
    tracer_gc_end(inner);
    tracer_annotate(tracer, "key", "some text");
    tracer_gauge_set(tracer_gauge_define(tracer, "level", NULL), 0.5);
    for (int i = 0; i < pairs; i++) {
        tracer_counter_charge(tracer_counter_define(tracer, "count", "items"), i);
        tracer_phase_begin(inner);
        tracer_phase_end(inner);
    }
    tracer_pause(tracer);
    tracer_phase_begin(inner);
    tracer_resume(tracer);
}

static void find_targets(sample *s)
{
    enum { STRETCH = 150 };
    s->targets = calloc(s->count, sizeof *s->targets);
    REQUIRE(s->targets);
    size_t run = 0;
    for (size_t i = 1; i + 1 < s->count; i++) {
        run = s->words[i - 1] | s->words[i] | s->words[i + 1] ? run + 1 : 0;
        if (run > 0 && run < STRETCH)
            s->targets[s->target_count++] = i;
    }
}

static void make_sample(sample *s, const char *options, int pairs)
{
    char folder[] = "/tmp/tracer-fuzz-XXXXXX";
    REQUIRE(mkdtemp(folder));
    char *path = tr_format("%s/traces.journal", folder);
    char *base = tr_format("%s/", folder);
    char *cleaning = tr_format("rm -r %s", folder);
    tracer_t *tracer = tracer_open(base, options);
    record(tracer, pairs);
    usleep(600000); /* for a checkpoint, and then some events after it */
    record(tracer, 3);

    int fd = open(path, O_RDONLY);
    s->count = (size_t)lseek(fd, 0, SEEK_END) / sizeof *s->words + 1;
    s->words = calloc(s->count, sizeof *s->words);
    REQUIRE(s->words && tr_read_at(fd, s->words, s->count * sizeof *s->words, 0) > 0);
    REQUIRE(close(fd) == 0 && tracer_close(tracer) == 0 && system(cleaning) == 0); /* NOLINT */
    s->fd = memfd_create("journal", 0);
    REQUIRE(tr_write_at(s->fd, s->words, s->count * sizeof *s->words, 0) == 0);
    find_targets(s);
    free(path);
    free(base);
    free(cleaning);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    make_sample(&samples[0], "", 100);
    make_sample(&samples[1], "output=profile", 100);
    make_sample(&samples[2], "keep=1M", 120000); /* enough to turn the ring */
    return 0;
}

typedef struct {
    tr_sink sink;
    const tr_trace *trace;
    uint64_t last_ns;
    size_t depth;
} checker;

static int check_events(tr_sink *sink, const tr_event *events, size_t count)
{
    checker *c = (checker *)sink;
    for (const tr_event *event = events; event < events + count; event++) {
        REQUIRE(event->ns >= c->last_ns);
        c->last_ns = event->ns;
        if (event->kind <= TR_END)
            REQUIRE(event->id < c->trace->phases.count &&
                    (event->kind == TR_END ? c->depth-- : ++c->depth));
        else if (event->kind == TR_ANNOTATION)
            REQUIRE(event->id < c->trace->keys.count &&
                    tr_utf8_clean(NULL, event->text) == strlen(event->text));
        else
            REQUIRE(event->id < c->trace->metrics.count);
    }
    return 0;
}

static int check_lane_end(tr_sink *sink)
{
    checker *c = (checker *)sink;
    REQUIRE(c->depth == 0);
    c->last_ns = 0;
    return 0;
}

static void read_both_ways(int fd)
{
    tr_source *source = tr_journal_source_fd(fd, "journal");
    if (source) {
        checker c = {{.events = check_events, .end_lane = check_lane_end}, &source->trace, 0, 0};
        REQUIRE(tr_connect(source, &c.sink) == 0);
    }
    tr_source_free(source);
    tr_status_free(tr_status_read_fd(fd, "journal"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct __attribute__((packed)) {
        uint16_t target;
        uint8_t byte, length;
        uint32_t value;
    } change;
    if (size < 2)
        return 0;
    /* The ring is a hundred times slower to read. Left to choose, the fuzzer would favour it. */
    uint32_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = 31 * hash + data[i];
    const sample *s = &samples[hash % 101 == 0 ? 2 : data[0] % 2];
    size_t whole = s->count * sizeof *s->words;
    size_t kept = data[1] < 240 ? whole : 8 * s->targets[s->target_count * (data[1] - 240U) / 16];

    for (size_t at = 2; at + sizeof change <= size; at += sizeof change) {
        memcpy(&change, data + at, sizeof change);
        uint32_t value = change.value;
        tr_write_at(s->fd, &value, 1 + change.length % 4U,
                    8 * s->targets[change.target % s->target_count] + change.byte % 8U);
    }
    REQUIRE(ftruncate(s->fd, (off_t)kept) == 0);
    read_both_ways(s->fd);
    REQUIRE(tr_write_at(s->fd, s->words, whole, 0) == 0);
    return 0;
}
