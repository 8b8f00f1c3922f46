/* Processes and lanes are numbered from 1, since real ids repeat across hosts and a track has none.
 * Phases are begin and end events, which unlike complete events nest one way when times tie. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli.h"
#include "export/export.h"
#include "export/json.h"
#include "export/output.h"

typedef struct {
    tr_sink sink;
    output *output;
    FILE *out;
    const tr_trace *trace;
    uint64_t not_finite;

    /* Of the lane that is being written. */
    uint32_t tid;
    char place[48]; /* its "pid" and "tid", as JSON */
    bool *resumed;  /* for each open slice */
    size_t depth, resumed_capacity;
    uint64_t *totals; /* by counter; they wrap as a signed sum would */
    size_t totals_capacity;
} chrome;

static void begin_record(chrome *self, char type, const char *name)
{
    fputs(",\n{\"ph\":\"", self->out);
    putc_unlocked(type, self->out);
    json_text(self->out, "\",\"name\":", name);
}

/* The format counts microseconds; three decimals keep every nanosecond. */
static void end_record(chrome *self, uint64_t ns)
{
    uint64_t since = tr_saturating_sub(ns, self->trace->run.start_ns);
    fputs(self->place, self->out);
    json_number(self->out, since / 1000);
    putc_unlocked('.', self->out);
    for (unsigned unit = 100; unit > 0; unit /= 10)
        putc_unlocked('0' + (int)(since / unit % 10), self->out);
    putc_unlocked('}', self->out);
}

/* An end repeats all that its begin said, because speedscope pairs them by name and arguments. */
static void put_slice(chrome *self, char type, const tr_event *event, bool resumed)
{
    const tr_phase_def *phase = tr_phase(self->trace, event->id);
    begin_record(self, type, phase->name);
    if (*phase->group)
        json_text(self->out, ",\"cat\":", phase->group);
    if (*phase->file) {
        json_text(self->out, ",\"args\":{\"file\":", phase->file);
        fputs(",\"line\":", self->out);
        json_number(self->out, phase->line);
        fputs(resumed ? ",\"resumed\":true}" : "}", self->out);
    } else if (resumed) {
        fputs(",\"args\":{\"resumed\":true}", self->out);
    }
    end_record(self, event->ns);
}

static void begin_metric(chrome *self, const tr_metric_def *metric)
{
    begin_record(self, 'C', metric->name);
    json_text(self->out, ",\"args\":{", *metric->unit ? metric->unit : "value");
}

/* Lanes come one after another, so a running total can only be a lane's: "id" keeps them apart. */
static int put_counter(chrome *self, const tr_event *event)
{
    const tr_metric_def *counter = tr_metric(self->trace, event->id);
    if (strcmp(counter->name, TR_GC_COUNTER) == 0)
        return 0;
    if (TR_RESERVE(self->totals, self->totals_capacity, event->id + 1) < 0)
        return -1;
    self->totals[event->id] += (uint64_t)event->amount;
    begin_metric(self, counter);
    fprintf(self->out, ":%" PRId64 "},\"id\":\"%" PRIu32 "\"", (int64_t)self->totals[event->id],
            self->tid);
    end_record(self, event->ns);
    return 0;
}

static void put_gauge(chrome *self, const tr_event *event)
{
    if (!isfinite(event->value)) {
        self->not_finite++;
        return;
    }
    begin_metric(self, tr_metric(self->trace, event->id));
    fprintf(self->out, ":%.17g}", event->value);
    end_record(self, event->ns);
}

static void put_annotation(chrome *self, const tr_event *event)
{
    begin_record(self, 'i', tr_key(self->trace, event->id));
    json_text(self->out, ",\"s\":\"t\",\"args\":{\"text\":", event->text);
    putc_unlocked('}', self->out);
    end_record(self, event->ns);
}

static int put_event(chrome *self, const tr_event *event)
{
    switch (event->kind) {
    case TR_BEGIN:
    case TR_RESUME:
        if (TR_RESERVE(self->resumed, self->resumed_capacity, self->depth + 1) < 0)
            return -1;
        self->resumed[self->depth++] = event->kind == TR_RESUME;
        put_slice(self, 'B', event, event->kind == TR_RESUME);
        return 0;
    case TR_END:
        put_slice(self, 'E', event, self->resumed[--self->depth]);
        return 0;
    case TR_ADD:
        return put_counter(self, event);
    case TR_SET:
        put_gauge(self, event);
        return 0;
    default:
        put_annotation(self, event);
        return 0;
    }
}

static int name_process(chrome *self, uint32_t id)
{
    const tr_process_def *process = tr_process(self->trace, id);
    char *name = tr_process_name(process);
    if (!name)
        return -1;
    begin_record(self, 'M', "process_name");
    json_text(self->out, ",\"args\":{\"name\":", name);
    json_text(self->out, ",\"command\":", process->command);
    json_text(self->out, ",\"host\":", process->host);
    fprintf(self->out, ",\"os_pid\":%" PRIu32 "},\"pid\":%" PRIu32 ",\"tid\":0}", process->pid,
            id + 1);
    free(name);
    return 0;
}

static void name_lane(chrome *self, uint32_t id)
{
    const tr_lane_def *lane = tr_lane(self->trace, id);
    begin_record(self, 'M', "thread_name");
    json_text(self->out, ",\"args\":{\"name\":", lane->name);
    fprintf(self->out, "},\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 "}", lane->process + 1, id + 1);
}

static int start(tr_sink *sink, const tr_trace *trace)
{
    chrome *self = (chrome *)sink;
    self->trace = trace;
    /* Every other record begins with a comma, so one that names nothing goes first. */
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"name\":\"process_sort_index\",\"args\":{\"sort_index\":0},"
          "\"pid\":1,\"tid\":0}",
          self->out);
    return 0;
}

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    chrome *self = (chrome *)sink;
    self->tid = lane + 1;
    snprintf(self->place, sizeof self->place, ",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"ts\":",
             tr_lane(self->trace, lane)->process + 1, self->tid);
    for (size_t i = 0; i < self->totals_capacity; i++)
        self->totals[i] = 0;
    return 0;
}

static int events(tr_sink *sink, const tr_event *batch, size_t count)
{
    chrome *self = (chrome *)sink;
    for (size_t i = 0; i < count; i++)
        if (put_event(self, &batch[i]) < 0)
            return -1;
    return output_flush(self->output);
}

static int finish(tr_sink *sink)
{
    chrome *self = (chrome *)sink;
    const tr_run *run = &self->trace->run;
    for (uint32_t id = 0; id < self->trace->processes.count; id++)
        if (name_process(self, id) < 0)
            return -1;
    for (uint32_t id = 0; id < self->trace->lanes.count; id++)
        name_lane(self, id);
    fprintf(self->out,
            "\n],\"otherData\":{\"complete\":%s,\"unclosed\":%" PRIu64 ",\"stray_ends\":%" PRIu64
            ",\"lost_events\":%" PRIu64 "}}\n",
            run->complete ? "true" : "false", run->unclosed, run->stray_ends, run->lost_events);
    if (self->not_finite > 0)
        cli_say("gauge values left out, since JSON has no NaN or infinity: %" PRIu64,
                self->not_finite);
    return output_commit(self->output);
}

static void destroy(tr_sink *sink)
{
    chrome *self = (chrome *)sink;
    output_free(self->output);
    free(self->resumed);
    free(self->totals);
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
    self->sink = (tr_sink){start, begin_lane, events, NULL, finish, destroy};
    self->output = file;
    self->out = output_stream(file);
    return &self->sink;
}
