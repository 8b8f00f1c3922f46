/* A lane is an "evented" profile and a phase is a frame. The frames go last, when all are known. */
#include <inttypes.h>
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
    uint32_t lane;
    bool any_profile, in_profile;
    uint64_t last_ns, left_out;
} speedscope;

static uint64_t since_start(const speedscope *self, uint64_t ns)
{
    return tr_saturating_sub(ns, self->trace->run.start_ns);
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

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    ((speedscope *)sink)->lane = lane;
    return 0;
}

/* A profile begins at its first slice, since speedscope cannot draw one that has none. */
static void put_slice(speedscope *self, const tr_event *event)
{
    if (self->in_profile)
        putc_unlocked(',', self->out);
    else
        fprintf(self->out, "%s\n{\"type\":\"evented\",\"unit\":\"nanoseconds\",\"events\":[",
                self->any_profile ? "," : "");
    self->any_profile = self->in_profile = true;
    self->last_ns = event->ns;

    fputs(event->kind == TR_END ? "\n{\"type\":\"C\",\"frame\":" : "\n{\"type\":\"O\",\"frame\":",
          self->out);
    json_number(self->out, event->id);
    fputs(",\"at\":", self->out);
    json_number(self->out, since_start(self, event->ns));
    putc_unlocked('}', self->out);
}

static int events(tr_sink *sink, const tr_event *batch, size_t count)
{
    speedscope *self = (speedscope *)sink;
    for (const tr_event *event = batch; event < batch + count; event++) {
        if (event->kind == TR_BEGIN || event->kind == TR_RESUME || event->kind == TR_END)
            put_slice(self, event);
        else if (event->kind != TR_ADD ||
                 strcmp(tr_metric(self->trace, event->id)->name, TR_GC_COUNTER) != 0)
            self->left_out++;
    }
    return output_flush(self->output);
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

static int end_lane(tr_sink *sink)
{
    speedscope *self = (speedscope *)sink;
    if (!self->in_profile)
        return 0;
    self->in_profile = false;
    char *name = profile_name(self->trace, tr_lane(self->trace, self->lane));
    if (!name)
        return -1;
    json_text(self->out, "\n],\"name\":", name);
    fprintf(self->out, ",\"startValue\":0,\"endValue\":%" PRIu64 "}",
            since_start(self, TR_MAX(self->last_ns, self->trace->run.end_ns)));
    free(name);
    return 0;
}

static int finish(tr_sink *sink)
{
    speedscope *self = (speedscope *)sink;
    fputs("\n],\"shared\":{\"frames\":[", self->out);
    for (uint32_t id = 0; id < self->trace->phases.count; id++) {
        const tr_phase_def *phase = tr_phase(self->trace, id);
        json_text(self->out, id ? ",\n{\"name\":" : "\n{\"name\":", phase->name);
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
    self->sink = (tr_sink){start, begin_lane, events, end_lane, finish, destroy};
    self->output = file;
    self->out = output_stream(file);
    return &self->sink;
}
