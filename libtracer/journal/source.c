/* A journal as a source of the event stream. */
#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/options.h"
#include "journal/gc_clock.h"
#include "journal/reader.h"

typedef struct {
    tr_source source;
    tr_reader *reader;

    /* Of a ring that has turned: for each lane, its position and then its open phases. */
    tr_packer opening;
    tr_unpacker lanes_opening;
    size_t lanes_opened;
} journal_source;

/* Moves a lane to where the ring's oldest block found it, and begins what was open there. */
static int open_lane(journal_source *self, uint32_t lane, tr_position *position, tr_sink *out)
{
    tr_unpacker *in = &self->lanes_opening;
    if (lane >= self->lanes_opened)
        return 0;
    *position = tr_position_unpack(in);
    for (size_t depth = tr_unpack_count(in); depth > 0; depth--) {
        tr_event begin = {.ns = position->last_ns, .kind = TR_BEGIN};
        begin.id = (uint32_t)tr_unpack_below(in, self->source.trace.phases.count);
        if (!in->failed && out->events(out, &begin, 1) < 0)
            return -1;
    }
    return 0;
}

static int play(tr_source *source, tr_sink *out)
{
    journal_source *self = (journal_source *)source;
    tr_trace *trace = &source->trace;
    uint64_t gc_ns = tr_gc_clock_total(&self->reader->header, trace->run.end_ns);
    for (uint32_t lane = 0; lane < trace->lanes.count; lane++) {
        tr_position position = {0};
        bool charged = tr_lane(trace, lane)->kind == TR_LANE_THREAD;
        if (out->begin_lane(out, lane) < 0 || open_lane(self, lane, &position, out) < 0 ||
            tr_reader_play(self->reader, lane, &position, trace, out, source->progress) < 0 ||
            (charged && tr_decode_gc(&position, self->reader->gc_counter, gc_ns, out) < 0) ||
            out->end_lane(out) < 0)
            return -1;
    }
    trace->run.damaged_parts = self->reader->damaged + self->lanes_opening.failed;
    return 0;
}

static void destroy(tr_source *source)
{
    journal_source *self = (journal_source *)source;
    tr_reader_free(self->reader);
    free(self->opening.data);
    free(self);
}

/* An opening is the time since which no event is missing, a count of lanes, and the lanes. */
static int read_opening(journal_source *self)
{
    tr_reader *reader = self->reader;
    if (!reader->header.identity.ring || reader->oldest.detail <= 1)
        return 0;
    self->source.trace.run.start_dropped = true;
    int result = tr_reader_first_record(reader, &reader->oldest, TR_RECORD_OPENING, &self->opening);
    reader->damaged += result > 0;
    if (result != 0)
        return TR_MIN(result, 0);

    self->lanes_opening =
        (tr_unpacker){self->opening.data, self->opening.data + self->opening.size, false};
    self->source.from_ns = tr_unpack(&self->lanes_opening);
    self->lanes_opened = tr_unpack_count(&self->lanes_opening);
    tr_run *run = &self->source.trace.run;
    run->start_ns = TR_MIN(TR_MAX(run->start_ns, self->source.from_ns), run->end_ns);
    return 0;
}

/* Gives 1 if a live ring turned so fast that nothing of it could be held. */
static int load(journal_source *self, const char *path, int fd)
{
    tr_reader *reader = self->reader = tr_reader_open(path, fd);
    if (!reader)
        return -1;
    if (!(reader->header.identity.outputs & TR_OUTPUT_TIMELINE))
        return tr_fail(EINVAL,
                       "%s has no timeline, since it is recorded with output=profile; "
                       "`tracer report` reads it",
                       path);
    if (tr_reader_find_chunks(reader, (tr_log_place){0}, true) < 0)
        return -1;
    if (reader->live && reader->header.logged > 0 && reader->oldest.detail == 0)
        return 1;
    return tr_reader_describe(reader, &self->source.trace) < 0 ? -1 : read_opening(self);
}

tr_source *tr_journal_source_fd(int fd, const char *path)
{
    for (int tries = 100; tries > 0; tries--) {
        journal_source *self = tr_alloc(1, sizeof *self);
        if (!self)
            return NULL;
        self->source.play = play;
        self->source.destroy = destroy;
        int result = load(self, path, fd);
        if (result == 0)
            return &self->source;
        tr_source_free(&self->source);
        if (result < 0)
            return NULL;
    }
    tr_fail(EAGAIN, "%s is overwritten faster than it can be read; use `tracer pause` first", path);
    return NULL;
}

tr_source *tr_journal_source(const char *path)
{
    return tr_journal_source_fd(-1, path);
}
