#include "profile/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "profile/compensate.h"
#include "profile/number.h"

const char *const tr_grouping_names[] = {"phase", "group", "thread", "process", NULL};
const char *const tr_kind_names[] = {"recorded", "gc", "sampled", NULL};

const tr_row *tr_view_rows(const tr_view *view, const tr_summary *summary, size_t *count)
{
    const tr_row *rows[] = {summary->phases, summary->groups, summary->threads, summary->processes};
    size_t counts[] = {summary->phase_count, summary->group_count, summary->thread_count,
                       summary->process_row_count};
    *count = counts[view->by];
    return rows[view->by];
}

bool tr_view_shows(const tr_view *view, const tr_summary *summary, tr_lane_kind kind,
                   uint64_t total_ns)
{
    return tr_share(total_ns, summary->busy_ns[kind]) >= view->threshold;
}

/* These write a member that is not its object's first. */
static void put_count(FILE *out, const char *key, uint64_t count)
{
    fprintf(out, ", \"%s\": %" PRIu64, key, count);
}

static void put_text(FILE *out, const char *key, const char *text)
{
    fprintf(out, ", \"%s\": ", key);
    tr_put_json(out, text);
}

static void put_flag(FILE *out, const char *key, bool flag)
{
    fprintf(out, ", \"%s\": %s", key, flag ? "true" : "false");
}

static void put_fraction(FILE *out, const char *key, double value)
{
    fprintf(out, ", \"%s\": ", key);
    if (isfinite(value))
        tr_put_number(out, value);
    else
        fputs("null", out);
}

static void put_figures(FILE *out, const tr_summary *summary, const tr_figures *figures,
                        tr_lane_kind kind)
{
    put_text(out, "kind", tr_kind_names[kind]);
    put_count(out, "calls", figures->calls);
    put_count(out, "slices", figures->slices);
    if (kind == TR_LANE_SAMPLES) {
        put_count(out, "samples", tr_summary_samples(summary, figures->total_ns));
        put_count(out, "self_samples", tr_summary_samples(summary, figures->self_ns));
    }
    put_count(out, "total_ns", figures->total_ns);
    put_count(out, "self_ns", figures->self_ns);
    put_count(out, "gc_ns", figures->gc_ns);
    put_count(out, "wait_ns", figures->wait_ns);
    put_count(out, "clipped", figures->clipped);
    fputs(", \"counters\": {", out);
    const char *comma = "";
    for (tr_amount gain = TR_BEFORE_AMOUNTS; tr_next_amount(summary, figures, &gain);
         comma = ", ") {
        fputs(comma, out);
        tr_put_json(out, summary->metrics[gain.metric].label);
        fprintf(out, ": %" PRId64, gain.amount);
    }
    fputc('}', out);
}

static void put_row(FILE *out, const tr_summary *summary, const tr_row *row)
{
    put_text(out, "name", row->name);
    put_text(out, "group", row->group);
    put_text(out, "file", row->file);
    put_count(out, "line", row->line);
    put_figures(out, summary, &row->figures, row->kind);
    put_count(out, "min_ns", row->min_ns);
    put_count(out, "median_ns", row->median_ns);
    put_count(out, "p99_ns", row->p99_ns);
    put_count(out, "max_ns", row->max_ns);
    put_count(out, "outer_slices", row->outer_slices);
    put_count(out, "child_slices", row->child_slices);
    put_count(out, "inner_slices", row->inner_slices);
    if (row->of_spans)
        put_flag(out, "spans", true);
}

static void put_over_processes(FILE *out, const tr_over_processes *processes)
{
    fprintf(out, ", \"processes\": {\"count\": %" PRIu64, processes->count);
    put_count(out, "min_ns", processes->min_ns);
    put_count(out, "mean_ns", processes->mean_ns);
    put_count(out, "max_ns", processes->max_ns);
    put_text(out, "slowest", processes->slowest);
    fputc('}', out);
}

static void put_rows(FILE *out, const char *key, const tr_summary *summary, tr_view view)
{
    size_t count = 0;
    const tr_row *rows = tr_view_rows(&view, summary, &count);
    const char *comma = "";
    fprintf(out, ",\n \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        if (!tr_view_shows(&view, summary, rows[i].kind, rows[i].figures.total_ns))
            continue;
        fprintf(out, "%s\n  {\"id\": %zu", comma, i + 1);
        put_row(out, summary, &rows[i]);
        if (view.by == TR_BY_PHASE) {
            put_flag(out, "mostly_probes", tr_row_is_mostly_probes(summary, &rows[i]));
            put_flag(out, "throttled", rows[i].throttled);
            put_count(out, "unclosed", rows[i].unclosed);
        }
        if (rows[i].processes.count > 0)
            put_over_processes(out, &rows[i].processes);
        if (view.by == TR_BY_PROCESS)
            put_count(out, "pid", rows[i].pid);
        if (rows[i].calls_mpi)
            put_count(out, "outside_mpi_ns", rows[i].outside_mpi_ns);
        fputc('}', out);
        comma = ",";
    }
    fputc(']', out);
}

static void put_tree(FILE *out, const tr_summary *summary, const tr_view *view)
{
    const char *comma = "";
    fputs(",\n \"tree\": [", out);
    for (size_t i = 1; i < summary->node_count; i++) {
        const tr_node *node = &summary->nodes[i];
        const tr_row *phase = &summary->phases[node->phase];
        if (!tr_view_shows(view, summary, phase->kind, node->longest_ns))
            continue;
        fprintf(out, "%s\n  {\"id\": %zu", comma, i);
        put_count(out, "parent", node->parent);
        put_count(out, "phase", node->phase + 1);
        put_text(out, "name", phase->name);
        put_figures(out, summary, &node->figures, phase->kind);
        if (node->of_spans)
            put_flag(out, "spans", true);
        if (phase->throttled)
            put_flag(out, "throttled", true);
        fputc('}', out);
        comma = ",";
    }
    fputc(']', out);
}

void tr_json_readings(FILE *out, const tr_summary *summary, tr_metric_kind kind)
{
    const char *comma = "";
    fprintf(out, ",\n \"%s\": [", kind == TR_COUNTER ? "counters" : "gauges");
    for (size_t i = 0; i < summary->metric_count; i++) {
        const tr_reading *reading = &summary->metrics[i];
        if (reading->kind != kind)
            continue;
        fprintf(out, "%s\n  {\"name\": ", comma);
        tr_put_json(out, reading->name);
        put_text(out, "unit", reading->unit);
        put_text(out, "label", reading->label);
        if (reading->falls)
            put_flag(out, "falls", true);
        if (kind == TR_COUNTER)
            fprintf(out, ", \"value\": %" PRId64, reading->sum);
        else
            put_fraction(out, "value", reading->value);
        fputc('}', out);
        comma = ",";
    }
    fputc(']', out);
}

void tr_json_channels(FILE *out, const tr_summary *summary)
{
    fputs(",\n \"channels\": [", out);
    for (size_t i = 0; i < summary->channel_count; i++) {
        const tr_channel_row *row = &summary->channels[i];
        fprintf(out, "%s\n  {\"name\": ", i ? "," : "");
        tr_put_json(out, row->name);
        put_count(out, "messages", row->traffic.messages);
        put_count(out, "bytes", TR_MIN(row->traffic.bytes, INT64_MAX)); /* as far as readers go */
        put_count(out, "unmatched", row->traffic.unmatched);
        put_count(out, "clipped", row->traffic.clipped);
        put_count(out, "forgotten", row->traffic.forgotten);
        put_count(out, "early", row->traffic.early);
        put_count(out, "collectives", row->traffic.collectives);
        put_count(out, "total_ns", row->traffic.total_ns);
        put_count(out, "min_ns", row->times.min);
        put_count(out, "median_ns", row->times.median);
        put_count(out, "p99_ns", row->times.p99);
        put_count(out, "max_ns", row->times.max);
        fputc('}', out);
    }
    fputc(']', out);
}

static void put_delays(FILE *out, const tr_summary *summary)
{
    fputs(",\n \"delays\": [", out);
    for (size_t i = 0; i < summary->delay_count; i++) {
        fprintf(out, "%s\n  {\"process\": ", i ? "," : "");
        tr_put_json(out, summary->delays[i].process);
        put_text(out, "phase", summary->delays[i].phase);
        put_count(out, "wait_ns", summary->delays[i].wait_ns);
        fputc('}', out);
    }
    fputc(']', out);
}

static void put_repairs(FILE *out, const tr_summary *summary)
{
    fputs(",\n \"repairs\": [", out);
    for (size_t i = 0; i < summary->repair_count; i++) {
        const tr_repair_row *row = &summary->repairs[i];
        fprintf(out, "%s\n  {\"name\": ", i ? "," : "");
        tr_put_json(out, row->name);
        put_text(out, "group", row->group);
        put_count(out, "unclosed", row->unclosed);
        put_count(out, "stray_ends", row->stray_ends);
        put_count(out, "phase", row->phase + 1);
        fputc('}', out);
    }
    fputc(']', out);
}

static void put_open(FILE *out, const tr_summary *summary)
{
    fputs(",\n \"open\": [", out);
    for (size_t i = 0; i < summary->open_count; i++) {
        const tr_open_row *row = &summary->open[i];
        fprintf(out, "%s\n  {\"process\": ", i ? "," : "");
        tr_put_json(out, row->process);
        put_text(out, "lane", row->lane);
        fputs(", \"stack\": [", out);
        for (size_t level = 0; level < row->depth; level++) {
            fputs(level ? ", " : "", out);
            tr_put_json(out, row->stack[level]);
        }
        fputs("], \"phases\": [", out);
        for (size_t level = 0; level < row->depth; level++)
            fprintf(out, "%s%" PRIu32, level ? ", " : "", row->phases[level] + 1);
        fputs("]}", out);
    }
    fputc(']', out);
}

static void put_run(FILE *out, const tr_summary *summary)
{
    fprintf(out, "\n \"duration_ns\": %" PRIu64, tr_summary_duration(summary));
    put_count(out, "gc_ns", summary->gc_ns);
    put_fraction(out, "gc_overhead", tr_share(summary->gc_ns, tr_summary_duration(summary)));
    for (const tr_run_field *field = NULL; (field = tr_run_next(&summary->run, field));)
        fprintf(out, ",\n \"%s\": %s", field->name, tr_run_text(&summary->run, field).text);
    fprintf(out, ",\n \"pid\": %" PRIu32, summary->process.pid);
    put_text(out, "command", summary->process.command);
    put_text(out, "host", summary->process.host);
    put_count(out, "processes", summary->process_count);
    put_flag(out, "compensated", summary->compensated);
    fprintf(out, ",\n \"recorded_ns\": %" PRIu64, summary->busy_ns[TR_LANE_THREAD]);
    put_count(out, "pause_ns", summary->busy_ns[TR_LANE_GC]);
    put_count(out, "sampled_ns", summary->busy_ns[TR_LANE_SAMPLES]);
    put_count(out, "sampled_gc_ns", summary->sampled_gc_ns);
    put_fraction(out, "sampled_gc_overhead",
                 tr_share(summary->sampled_gc_ns, summary->busy_ns[TR_LANE_SAMPLES]));
}

void tr_summary_json(FILE *out, const tr_summary *summary, const tr_view *view)
{
    fprintf(out, TR_JSON_OPENING " \"by\": \"%s\"", tr_grouping_names[view->by]);
    put_fraction(out, "threshold", view->threshold);
    fputc(',', out);
    put_run(out, summary);
    put_open(out, summary);
    put_repairs(out, summary);
    tr_json_readings(out, summary, TR_COUNTER);
    tr_json_readings(out, summary, TR_GAUGE);
    tr_json_channels(out, summary);
    put_delays(out, summary);
    put_rows(out, "phases", summary, *view);
    if (view->by == TR_BY_PHASE) {
        put_rows(out, "groups", summary, (tr_view){TR_BY_GROUP, view->threshold});
        put_rows(out, "threads", summary, (tr_view){TR_BY_THREAD, view->threshold});
        put_rows(out, "by_process", summary, (tr_view){TR_BY_PROCESS, view->threshold});
    }
    put_tree(out, summary, view);
    fputs("}\n", out);
}
