/* A lane is an "evented" profile and a phase is a frame. The frames go last, when all are known. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "common/cli.h"
#include "export/export.h"
#include "export/json.h"
#include "export/output.h"

typedef struct {
    tr_sink sink;
    output *output;
    FILE *out;
    const tr_trace *trace;
    bool any_profile;
    uint64_t left_out, clipped, crowded, message_ends;
} speedscope;

typedef struct {
    tr_writer writer;
    speedscope *owner;
    output *section;
    FILE *out;
    uint32_t lane;
    bool in_turn, in_profile;
    uint64_t last_ns, left_out, clipped, crowded, message_ends;
} lane_writer;

static uint64_t since_start(const lane_writer *self, uint64_t ns)
{
    return tr_saturating_sub(ns, self->owner->trace->run.start_ns);
}

/* Only a lane whose turn it is can know whether another has come before it. */
static void put_comma(const lane_writer *self, FILE *out)
{
    fputs(self->owner->any_profile ? "," : "", out);
    self->owner->any_profile = true;
}

/* A profile begins at its first slice, since speedscope cannot draw one that has none. */
static void put_slice(lane_writer *self, const tr_event *event)
{
    if (!self->in_profile && self->in_turn)
        put_comma(self, self->out);
    fputs(self->in_profile ? "," : "\n{\"type\":\"evented\",\"unit\":\"nanoseconds\",\"events\":[",
          self->out);
    self->in_profile = true;
    self->last_ns = event->ns;

    fputs(event->kind == TR_END ? "\n{\"type\":\"C\",\"frame\":" : "\n{\"type\":\"O\",\"frame\":",
          self->out);
    json_number(self->out, event->id);
    fputs(",\"at\":", self->out);
    json_number(self->out, since_start(self, event->ns));
    putc_unlocked('}', self->out);
}

static int write_events(tr_writer *writer, const tr_event *events, size_t count)
{
    lane_writer *self = (lane_writer *)writer;
    flockfile(self->out); /* once, which is cheaper than by each call of stdio */
    for (size_t i = 0; i < count; i++) {
        tr_event event = tr_span_as_slice(self->owner->trace, self->lane, &events[i]);
        self->clipped += events[i].kind == TR_SPAN_END && events[i].link->flags & TR_SPAN_CLIPPED;
        switch (event.kind) {
        case TR_BEGIN:
        case TR_RESUME:
        case TR_END:
            put_slice(self, &event);
            break;
        case TR_ADD:
        case TR_SET:
        case TR_ANNOTATION:
        case TR_SPAN_ANNOTATION:
            self->left_out++;
            break;
        case TR_SPAN_END:
            self->crowded++;
            break;
        case TR_SEND:
        case TR_RECEIVE:
        case TR_COLLECTIVE:
            self->message_ends++;
            break;
        case TR_CLIPPED:
            self->clipped++;
            break;
        case TR_GC:
        case TR_REQUEST:
        case TR_UNCLOSED:
        case TR_STRAY_END:
        case TR_STOPPED:
        case TR_SPAN_BEGIN:
            break;
        }
    }
    funlockfile(self->out);
    return output_flush(self->section);
}

/* The lane's name, after its process's where there are several. The caller frees it. */
static char *profile_name(const tr_trace *trace, const tr_lane_def *lane)
{
    if (trace->processes.count == 1)
        return tr_copy(lane->name);
    char *process = tr_process_name(tr_process(trace, lane->process));
    char *name = process ? tr_format("%s: %s", process, lane->name) : NULL;
    free(process);
    return name;
}

static int end(tr_writer *writer)
{
    lane_writer *self = (lane_writer *)writer;
    const tr_trace *trace = self->owner->trace;
    if (!self->in_profile)
        return 0;
    char *name = profile_name(trace, tr_lane(trace, self->lane));
    if (!name)
        return -1;
    json_text(self->out, "\n],\"name\":", name);
    fprintf(self->out, ",\"startValue\":0,\"endValue\":%" PRIu64 "}",
            since_start(self, TR_MAX(self->last_ns, trace->run.end_ns)));
    free(name);
    return 0;
}

static int commit(tr_writer *writer)
{
    lane_writer *self = (lane_writer *)writer;
    self->owner->left_out += self->left_out;
    self->owner->clipped += self->clipped;
    self->owner->crowded += self->crowded;
    self->owner->message_ends += self->message_ends;
    if (self->in_profile && !self->in_turn)
        put_comma(self, self->owner->out);
    return output_commit(self->section);
}

static void destroy_writer(tr_writer *writer)
{
    output_free(((lane_writer *)writer)->section);
    free(writer);
}

static tr_writer *open_writer(tr_sink *sink, const tr_segment *segment)
{
    speedscope *owner = (speedscope *)sink;
    output *section = output_open_section(owner->output, segment->in_turn);
    lane_writer *self = section ? tr_alloc(1, sizeof *self) : NULL;
    if (!self) {
        output_free(section);
        return NULL;
    }
    *self = (lane_writer){{write_events, end, commit, destroy_writer},
                          owner,
                          section,
                          output_stream(section),
                          segment->lane,
                          .in_turn = segment->in_turn};
    return &self->writer;
}

static int start(tr_sink *sink, const tr_trace *trace)
{
    speedscope *self = (speedscope *)sink;
    self->trace = trace;
    fputs("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
          "\"exporter\":\"libtracer\",\"profiles\":[",
          self->out);
    return 0;
}

static int finish(tr_sink *sink)
{
    speedscope *self = (speedscope *)sink;
    fputs("\n],\"shared\":{\"frames\":[", self->out);
    for (uint32_t id = 0; id < self->trace->phases.count; id++) {
        const tr_phase_def *phase = tr_phase(self->trace, id);
        char *name = tr_format("%s%s", phase->name, phase->throttled ? " (throttled)" : "");
        if (!name)
            return -1;
        json_text(self->out, id ? ",\n{\"name\":" : "\n{\"name\":", name);
        free(name);
        if (*phase->file)
            json_text(self->out, ",\"file\":", phase->file);
        if (phase->line)
            fprintf(self->out, ",\"line\":%" PRIu32, phase->line);
        putc_unlocked('}', self->out);
    }
    fputs("\n]}}\n", self->out);
    if (self->left_out > 0)
        cli_say(
            "counter, gauge and annotation events left out, since speedscope has none: %" PRIu64,
            self->left_out);
    if (self->message_ends > 0)
        cli_say("sends and receives left out, since speedscope has none: %" PRIu64,
                self->message_ends);
    if (self->trace->span_paths.count > 0)
        cli_say("spans are on lanes of their own, without their parents");
    if (self->crowded > 0)
        cli_say("spans left out, since %d others were open: %" PRIu64, TR_SPAN_ROWS, self->crowded);
    if (self->clipped > 0)
        cli_say("slices that reach past the cut are not marked, since speedscope has no way to");
    return output_commit(self->output);
}

static void destroy(tr_sink *sink)
{
    output_free(((speedscope *)sink)->output);
    free(sink);
}

tr_sink *speedscope_sink(const char *path)
{
    output *file = output_open(path);
    speedscope *self = file ? tr_alloc(1, sizeof *self) : NULL;
    if (!self) {
        output_free(file);
        return NULL;
    }
    self->sink = (tr_sink){start, open_writer, finish, destroy, .takes_segments = false};
    self->output = file;
    self->out = output_stream(file);
    return &self->sink;
}
