#include "export/chrome_extras.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "export/json.h"

static void begin(FILE *out, const char *what, uint32_t id)
{
    fprintf(out, "},\n{\"define\":\"%s\",\"id\":%" PRIu32, what, id);
}

/* These two leave out what is empty or 0. */
static void put_text(FILE *out, const char *key, const char *text)
{
    if (*text) {
        fprintf(out, ",\"%s\":", key);
        tr_put_json(out, text);
    }
}

static void put_number(FILE *out, const char *key, uint64_t number)
{
    if (number != 0)
        fprintf(out, number > UINT32_MAX ? ",\"%s\":\"%" PRIu64 "\"" : ",\"%s\":%" PRIu64, key,
                number);
}

static void put_phase(FILE *out, const tr_phase_def *phase)
{
    put_text(out, "name", phase->name);
    put_text(out, "group", phase->group);
    put_text(out, "file", phase->file);
    put_number(out, "line", phase->line);
    put_number(out, "sampled", phase->sampled);
    put_number(out, "collector", phase->collector);
    put_number(out, "throttled", phase->throttled);
}

static void put_channel(FILE *out, const tr_channel_def *channel)
{
    put_text(out, "name", channel->name);
    put_number(out, "job", channel->job);
    put_number(out, "key", channel->key);
    put_number(out, "parent_key", channel->parent_key);
    put_number(out, "size", channel->size);
    put_number(out, "first_size", channel->first_size);
    for (uint32_t i = 0; i < channel->size; i++)
        fprintf(out, "%s%" PRIu32 "%s", i == 0 ? ",\"members\":\"" : "", channel->members[i],
                i + 1 < channel->size ? " " : "\"");
}

static void put_process(FILE *out, const tr_process_def *process)
{
    put_text(out, "name", process->name);
    put_text(out, "command", process->command);
    put_text(out, "host", process->host);
    put_text(out, "boot", process->boot);
    put_number(out, "pid", process->pid);
    fprintf(out, ",\"rank\":%" PRId32, process->rank);
    put_number(out, "start_ns", process->start_ns);
    put_number(out, "end_ns", process->end_ns);
    put_number(out, "job", process->job);
}

static void put_lane(FILE *out, const tr_lane_def *lane)
{
    put_text(out, "name", lane->name);
    put_number(out, "kind", lane->kind);
    put_number(out, "process", lane->process);
    put_number(out, "thread_id", lane->thread_id);
    put_number(out, "row", lane->row);
    put_number(out, "links", lane->links);
}

void chrome_put_definitions(FILE *out, const tr_trace *trace)
{
    fputs("\"tracerDefinitions\":[\n{\"define\":\"run\"", out);
    put_text(out, "command", tr_trace_command(trace));
    put_number(out, "start_ns", trace->run.start_ns);
    for (uint32_t id = 0; id < trace->phases.count; id++) {
        begin(out, "phase", id);
        put_phase(out, tr_phase(trace, id));
    }
    for (uint32_t id = 0; id < trace->metrics.count; id++) {
        begin(out, "metric", id);
        put_text(out, "name", tr_metric(trace, id)->name);
        put_text(out, "unit", tr_metric(trace, id)->unit);
        put_number(out, "kind", tr_metric(trace, id)->kind);
    }
    for (uint32_t id = 0; id < trace->keys.count; id++) {
        begin(out, "key", id);
        put_text(out, "name", tr_key(trace, id));
    }
    for (uint32_t id = 0; id < trace->span_paths.count; id++) {
        begin(out, "span_path", id);
        put_number(out, "parent", tr_span_path(trace, id)->parent);
        put_number(out, "phase", tr_span_path(trace, id)->phase);
    }
    for (uint32_t id = 0; id < trace->channels.count; id++) {
        begin(out, "channel", id);
        put_channel(out, tr_channel(trace, id));
    }
    for (uint32_t id = 0; id < trace->processes.count; id++) {
        begin(out, "process", id);
        put_process(out, tr_process(trace, id));
    }
    for (uint32_t id = 0; id < trace->lanes.count; id++) {
        begin(out, "lane", id);
        put_lane(out, tr_lane(trace, id));
    }
    fputs("}\n]", out);
}

static void put_list(FILE *out, const uint64_t *numbers, size_t count)
{
    while (count > 0 && numbers[count - 1] == 0)
        count--;
    for (size_t i = 0; i < count; i++) {
        putc_unlocked(' ', out);
        json_number(out, numbers[i]);
    }
}

static void put_link(FILE *out, tr_event_kind kind, const tr_link *link)
{
    bool is_collective = kind == TR_COLLECTIVE;
    uint64_t of_span[] = {link->id, link->flags, kind == TR_SPAN_BEGIN ? link->parent : 0};
    uint64_t of_message[] = {link->id,
                             link->flags,
                             link->message.bytes,
                             link->message.peer_lane,
                             link->flags & TR_LINK_REQUESTED ? link->mpi.request : 0,
                             is_collective ? link->mpi.received : 0,
                             is_collective ? link->mpi.root : 0,
                             is_collective ? link->mpi.operation : 0};
    if (tr_is_message(kind))
        put_list(out, of_message, TR_COUNT(of_message));
    else
        put_list(out, of_span, TR_COUNT(of_span));
}

void chrome_put_numbers(FILE *out, const tr_event *event)
{
    tr_payload payload = tr_event_kinds[event->kind].payload;
    fputs(",\"tracer\":\"", out);
    json_number(out, event->kind);
    putc_unlocked(' ', out);
    json_number(out, event->id);
    if (payload == TR_LINK)
        put_link(out, event->kind, event->link);
    else if (payload == TR_AMOUNT || payload == TR_REQUEST_NUMBER)
        put_list(out, &event->request, 1); /* or the bits of an amount */
    putc_unlocked('"', out);
}
