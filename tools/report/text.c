/* The text report: its parts in their order, and the run's counters and gauges. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "common/namesakes.h"
#include "report/report.h"

enum { BRIEF_READINGS = 40 };

static void label_reading(const void *data, size_t row, table_label *label)
{
    const tr_reading *reading = (const tr_reading *)data + row;
    label->name = reading->name;
    snprintf(label->note, sizeof label->note, "%.60s", reading->unit);
}

static cell reading_figure(const void *data, size_t row, size_t column_id)
{
    (void)column_id;
    const tr_reading *reading = (const tr_reading *)data + row;
    if (reading->kind == TR_COUNTER)
        return cell_amount(reading->sum);
    if (fabs(reading->value) < 1e15 && reading->value == trunc(reading->value))
        return cell_amount((int64_t)reading->value);
    return cell_of("%.6g", reading->value);
}

static int put_readings(const report *r, tr_metric_kind kind)
{
    tr_reading *readings = tr_alloc(r->summary->metric_count, sizeof *readings);
    if (!readings)
        return -1;
    size_t count = 0;
    for (size_t i = 0; i < r->summary->metric_count; i++)
        if (r->summary->metrics[i].kind == kind)
            readings[count++] = r->summary->metrics[i];
    table t = {
        .title = kind == TR_COUNTER ? "Counter" : "Gauge",
        .columns = &(table_column){.title = kind == TR_COUNTER ? "Sum" : "Last"},
        .column_count = 1,
        .row_count = r->brief ? TR_MIN(count, BRIEF_READINGS) : count,
        .data = readings,
        .label = label_reading,
        .figure = reading_figure,
    };
    if (count > 0)
        table_print(&r->screen, &t);
    report_left_out(r, count - t.row_count);
    free(readings);
    return 0;
}

static void put_compensation(const screen *s, const tr_run *run)
{
    if (run->pair_ps > 0)
        screen_say(s, INK_PLAIN, "",
                   "Compensated: the cost of recording, %.1f ns a call, is subtracted.",
                   run->pair_ps / 1000.0);
}

static const char *why_empty(const tr_run *run)
{
    if (run->cut)
        return "Nothing ran in this stretch of the trace.";
    if (run->sample_period_ns)
        return "No sample was taken: only time on a CPU is sampled.";
    return "No phase was recorded. Recording may have been paused, the phases skipped, or the "
           "program may have opened a base of its own.";
}

static int put_parts(const report *r)
{
    if (report_heading(&r->screen, r->summary) < 0)
        return -1;
    if (r->summary->compensated)
        put_compensation(&r->screen, &r->summary->run);
    if (r->summary->phase_count == 0 && r->summary->channel_count == 0)
        screen_say(&r->screen, INK_PLAIN, "", "%s", why_empty(&r->summary->run));
    for (tr_lane_kind kind = 0; kind < TR_LANE_KINDS; kind++) {
        if (r->view.by == TR_BY_PHASE && report_tree(r, kind) < 0)
            return -1;
        if (report_rows(r, kind) < 0 ||
            (r->view.by == TR_BY_PHASE && report_imbalance(r, kind) < 0))
            return -1;
    }
    if (report_source_files(r) < 0 || report_channels(r) < 0 || put_readings(r, TR_COUNTER) < 0 ||
        put_readings(r, TR_GAUGE) < 0)
        return -1;
    report_delays(r);
    return report_probe_advice(r);
}

int report_text(const report *asked)
{
    tr_arena arena = {0};
    report r = *asked;
    r.notes = namesake_notes(r.summary, &arena);
    r.cpu_metric = report_cpu_metric(r.summary);
    r.by_cpu = r.cpu_metric != TR_NONE && (r.ranking == RANK_BY_DEFAULT ? r.summary->run.interleaved
                                                                        : r.ranking == RANK_BY_CPU);
    int result = r.notes ? put_parts(&r) : -1;
    tr_arena_free(&arena);
    return result;
}
