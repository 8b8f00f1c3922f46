/* Processes and lanes are numbered from 1, since real ids repeat across hosts and a track has none.
 * Phases are begin and end events, which unlike complete events nest one way when times tie. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "common/cli.h"
#include "export/chrome_extras.h"
#include "export/export.h"
#include "export/json.h"
#include "export/output.h"
#include "otf/totals.h"

/* Perfetto drops a begin that is deeper, and gives its end to an outer slice of the same name. A
 * complete event it only drops. */
enum { PERFETTO_DEPTH = 512 };

typedef struct {
    tr_sink sink;
    output *output;
    const tr_trace *trace;
    uint64_t not_finite, too_deep;
} chrome;

typedef struct {
    tr_writer writer;
    chrome *owner;
    const tr_trace *trace;
    output *section;
    FILE *out;
    uint64_t not_finite, too_deep;
    uint32_t tid;
    char place[48]; /* its "pid" and "tid", as JSON */
    tr_open_slice *open;
    size_t depth, open_capacity;
    tr_totals totals;
} lane_writer;

static void begin_record(FILE *out, char type, const char *name)
{
    fputs(",\n{\"ph\":\"", out);
    putc_unlocked(type, out);
    json_text(out, "\",\"name\":", name);
}

/* The format counts microseconds; three decimals keep every nanosecond. */
static void put_microseconds(FILE *out, uint64_t ns)
{
    json_number(out, ns / 1000);
    putc_unlocked('.', out);
    for (unsigned unit = 100; unit > 0; unit /= 10)
        putc_unlocked('0' + (int)(ns / unit % 10), out);
}

static void put_place_and_time(lane_writer *self, uint64_t ns)
{
    fputs(self->place, self->out);
    put_microseconds(self->out, tr_saturating_sub(ns, self->trace->run.start_ns));
    putc_unlocked('}', self->out);
}

static void end_record(lane_writer *self, const tr_event *event)
{
    chrome_put_numbers(self->out, event);
    put_place_and_time(self, event->ns);
}

/* An end repeats all that its begin said, because speedscope pairs them by name and arguments. */
static void begin_slice_record(lane_writer *self, char type, const tr_open_slice *slice)
{
    const tr_phase_def *phase = tr_phase(self->trace, slice->phase);
    bool resumed = slice->kind == TR_RESUME;
    begin_record(self->out, type, phase->name);
    if (*phase->group)
        json_text(self->out, ",\"cat\":", phase->group);
    if (!*phase->file && !resumed && !phase->throttled)
        return;
    fputs(",\"args\":{", self->out);
    if (*phase->file) {
        json_text(self->out, "\"file\":", phase->file);
        fputs(",\"line\":", self->out);
        json_number(self->out, phase->line);
    }
    if (resumed)
        fputs(*phase->file ? ",\"resumed\":true" : "\"resumed\":true", self->out);
    if (phase->throttled)
        fputs(*phase->file || resumed ? ",\"throttled\":true" : "\"throttled\":true", self->out);
    putc_unlocked('}', self->out);
}

static int put_begin(lane_writer *self, const tr_event *event)
{
    if (TR_RESERVE(self->open, self->open_capacity, self->depth + 1) < 0)
        return -1;
    self->open[self->depth] = (tr_open_slice){event->ns, event->kind, event->id};
    if (self->depth < PERFETTO_DEPTH) {
        begin_slice_record(self, 'B', &self->open[self->depth]);
        end_record(self, event);
    }
    self->depth++;
    return 0;
}

static void put_end(lane_writer *self, uint64_t ns)
{
    const tr_open_slice *slice = &self->open[--self->depth];
    bool is_too_deep = self->depth >= PERFETTO_DEPTH;
    begin_slice_record(self, is_too_deep ? 'X' : 'E', slice);
    if (is_too_deep) {
        self->too_deep++;
        fputs(",\"dur\":", self->out);
        put_microseconds(self->out, ns - slice->since_ns);
    }
    end_record(self, &(tr_event){is_too_deep ? slice->since_ns : ns,
                                 is_too_deep ? slice->kind : TR_END, .id = slice->phase});
}

static void begin_metric(lane_writer *self, const tr_metric_def *metric)
{
    begin_record(self->out, 'C', metric->name);
    json_text(self->out, ",\"args\":{", *metric->unit ? metric->unit : "value");
}

/* A running total is only its lane's: "id" keeps them apart. */
static int put_counter(lane_writer *self, const tr_event *event)
{
    uint64_t *total = tr_total(&self->totals, event->id);
    if (!total)
        return -1;
    *total += (uint64_t)event->amount;
    begin_metric(self, tr_metric(self->trace, event->id));
    fprintf(self->out, ":%" PRId64 "},\"id\":\"%" PRIu32 "\"", (int64_t)*total, self->tid);
    end_record(self, event);
    return 0;
}

static void put_gauge(lane_writer *self, const tr_event *event)
{
    if (!isfinite(event->value)) {
        self->not_finite++;
        return;
    }
    begin_metric(self, tr_metric(self->trace, event->id));
    fprintf(self->out, ":%.17g}", event->value);
    end_record(self, event);
}

static void put_instant(lane_writer *self, const tr_event *event, const char *name,
                        const char *text)
{
    begin_record(self->out, 'i', name);
    json_text(self->out, ",\"s\":\"t\",\"args\":{\"text\":", text);
    putc_unlocked('}', self->out);
    end_record(self, event);
}

/* Each span is an asynchronous slice with a track of its own, by its id. */
static void put_span(lane_writer *self, const tr_event *event)
{
    FILE *out = self->out;
    const tr_link *span = event->link;
    if (event->kind == TR_SPAN_ANNOTATION) {
        begin_record(out, 'n', tr_key(self->trace, event->id));
        json_text(out, ",\"args\":{\"text\":", span->text);
    } else {
        const tr_phase_def *phase =
            tr_phase(self->trace, tr_span_path(self->trace, event->id)->phase);
        begin_record(out, event->kind == TR_SPAN_BEGIN ? 'b' : 'e', phase->name);
        json_text(out, ",\"args\":{\"group\":", phase->group);
        if (span->parent)
            fprintf(out, ",\"parent\":\"0x%" PRIx64 "\"", span->parent);
        fputs(span->flags & TR_SPAN_CLIPPED ? ",\"clipped\":true" : "", out);
        fputs(span->flags & TR_SPAN_STOPPED ? ",\"stopped\":true" : "", out);
        fputs(phase->throttled ? ",\"throttled\":true" : "", out);
    }
    fprintf(out, "},\"cat\":\"span\",\"id2\":{\"local\":\"0x%" PRIx64 "\"}", span->id);
    end_record(self, event);
}

/* A flow joins slices, so each end is also a slice of no length. */
static void put_message(lane_writer *self, const tr_event *event)
{
    const char *channel = tr_channel(self->trace, event->id)->name;
    const tr_message *message = &event->link->message;
    begin_record(self->out, 'X', channel);
    fprintf(self->out, ",\"cat\":\"%s\",\"dur\":0,\"args\":{", tr_event_kinds[event->kind].name);
    uint64_t id = event->link->id;
    if (tr_is_mpi_link(event) && event->kind != TR_COLLECTIVE)
        fprintf(self->out, "\"peer\":%" PRIu32 ",\"tag\":%" PRIu32, tr_envelope_peer(id),
                (uint32_t)id);
    else
        fprintf(self->out, "\"id\":\"%" PRIu64 "\"", id);
    fprintf(self->out, ",\"bytes\":%" PRIu64 "%s}", message->bytes,
            message->peer_lane == TR_PEER_OUTSIDE   ? ",\"clipped\":true"
            : message->peer_lane == TR_PEER_MISSING ? ",\"unmatched\":true"
                                                    : "");
    end_record(self, event);
    if (!tr_has_peer(event->link) || event->kind == TR_COLLECTIVE)
        return;
    begin_record(self->out, event->kind == TR_SEND ? 's' : 'f', channel);
    fprintf(self->out, ",\"cat\":\"message\",\"bp\":\"e\",\"id\":%" PRIu32, message->serial);
    put_place_and_time(self, event->ns);
}

static int put_event(lane_writer *self, const tr_event *event)
{
    switch (event->kind) {
    case TR_BEGIN:
    case TR_RESUME:
        return put_begin(self, event);
    case TR_END:
        put_end(self, event->ns);
        return 0;
    case TR_ADD:
        return put_counter(self, event);
    case TR_SET:
        put_gauge(self, event);
        return 0;
    case TR_ANNOTATION:
        put_instant(self, event, tr_key(self->trace, event->id), event->text);
        return 0;
    case TR_CLIPPED:
    case TR_STOPPED:
        put_instant(self, event, tr_event_kinds[event->kind].name,
                    tr_phase(self->trace, event->id)->name);
        return 0;
    case TR_SPAN_BEGIN:
    case TR_SPAN_ANNOTATION:
    case TR_SPAN_END:
        put_span(self, event);
        return 0;
    case TR_SEND:
    case TR_RECEIVE:
    case TR_COLLECTIVE:
        put_message(self, event);
        return 0;
    case TR_REQUEST:
    case TR_GC:
    case TR_UNCLOSED:
    case TR_STRAY_END: /* as metadata, which viewers do not draw */
        begin_record(self->out, 'M', tr_event_kinds[event->kind].name);
        fputs(",\"args\":{}", self->out);
        end_record(self, event);
        break;
    }
    return 0;
}

static int write_events(tr_writer *writer, const tr_event *events, size_t count)
{
    lane_writer *self = (lane_writer *)writer;
    int result = 0;
    flockfile(self->out); /* once, which is cheaper than by each call of stdio */
    for (size_t i = 0; i < count && result == 0; i++)
        result = put_event(self, &events[i]);
    funlockfile(self->out);
    return result < 0 ? -1 : output_flush(self->section);
}

static int commit(tr_writer *writer)
{
    lane_writer *self = (lane_writer *)writer;
    self->owner->not_finite += self->not_finite;
    self->owner->too_deep += self->too_deep;
    return output_commit(self->section);
}

static void destroy_writer(tr_writer *writer)
{
    lane_writer *self = (lane_writer *)writer;
    output_free(self->section);
    free(self->open);
    free(self->totals.of_metric);
    free(self);
}

static tr_writer *open_writer(tr_sink *sink, const tr_segment *segment)
{
    chrome *owner = (chrome *)sink;
    output *section = output_open_section(owner->output, segment->in_turn);
    lane_writer *self = section ? tr_alloc(1, sizeof *self) : NULL;
    if (!self) {
        output_free(section);
        return NULL;
    }
    *self = (lane_writer){{write_events, NULL, commit, destroy_writer},
                          owner,
                          owner->trace,
                          section,
                          output_stream(section),
                          .tid = segment->lane + 1};
    snprintf(self->place, sizeof self->place, ",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"ts\":",
             tr_lane(self->trace, segment->lane)->process + 1, self->tid);
    return &self->writer;
}

static int name_process(FILE *out, const tr_trace *trace, uint32_t id)
{
    const tr_process_def *process = tr_process(trace, id);
    char *name = tr_process_name(process);
    if (!name)
        return -1;
    begin_record(out, 'M', "process_name");
    json_text(out, ",\"args\":{\"name\":", name);
    json_text(out, ",\"command\":", process->command);
    json_text(out, ",\"host\":", process->host);
    fprintf(out, ",\"os_pid\":%" PRIu32 "},\"pid\":%" PRIu32 ",\"tid\":0}", process->pid, id + 1);
    free(name);
    return 0;
}

static void name_lane(FILE *out, const tr_trace *trace, uint32_t id)
{
    const tr_lane_def *lane = tr_lane(trace, id);
    begin_record(out, 'M', "thread_name");
    json_text(out, ",\"args\":{\"name\":", lane->name);
    fprintf(out, "},\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 "}", lane->process + 1, id + 1);
}

static int start(tr_sink *sink, const tr_trace *trace)
{
    chrome *self = (chrome *)sink;
    self->trace = trace;
    fputs("{\"displayTimeUnit\":\"ns\",", output_stream(self->output));
    chrome_put_definitions(output_stream(self->output), trace);
    /* Every other record begins with a comma, so one that names nothing goes first. */
    fputs(",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"name\":\"process_sort_index\",\"args\":{\"sort_index\":0},"
          "\"pid\":1,\"tid\":0}",
          output_stream(self->output));
    return 0;
}

static int finish(tr_sink *sink)
{
    chrome *self = (chrome *)sink;
    FILE *out = output_stream(self->output);
    for (uint32_t id = 0; id < self->trace->processes.count; id++)
        if (name_process(out, self->trace, id) < 0)
            return -1;
    for (uint32_t id = 0; id < self->trace->lanes.count; id++)
        if (!tr_lane(self->trace, id)->row || self->trace->run.followed_processes > 0)
            name_lane(out, self->trace, id);
    fputs("\n],\"otherData\":", out);
    for (const tr_run_field *field = NULL; (field = tr_run_next(&self->trace->run, field));)
        fprintf(out, "%c\"%s\":%s", field == tr_run_fields ? '{' : ',', field->name,
                tr_run_text(&self->trace->run, field).text);
    fputs("}}\n", out);
    if (self->not_finite > 0)
        cli_say("gauge values left out, since JSON has no NaN or infinity: %" PRIu64,
                self->not_finite);
    if (self->too_deep > 0)
        cli_say("warning: slices more than %d deep, which Perfetto does not show: %" PRIu64,
                PERFETTO_DEPTH, self->too_deep);
    return output_commit(self->output);
}

static void destroy(tr_sink *sink)
{
    chrome *self = (chrome *)sink;
    output_free(self->output);
    free(self);
}

tr_sink *chrome_sink(const char *path)
{
    output *file = output_open(path);
    chrome *self = file ? tr_alloc(1, sizeof *self) : NULL;
    if (!self) {
        output_free(file);
        return NULL;
    }
    self->sink = (tr_sink){start, open_writer, finish, destroy, .takes_segments = false};
    self->output = file;
    return &self->sink;
}
