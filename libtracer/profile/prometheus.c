/* A summary in Prometheus's text format. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/units.h"
#include "profile/number.h"
#include "profile/summary.h"

typedef struct {
    const char *name, *type, *help;
} family;

static void put_family(FILE *out, const family *f)
{
    fprintf(out, "# HELP tracer_%s %s\n# TYPE tracer_%s %s\n", f->name, f->help, f->name, f->type);
}

static void put_label(FILE *out, const char *key, const char *text)
{
    fprintf(out, "%s=\"", key);
    for (; *text; text++) {
        if (*text == '\\' || *text == '"' || *text == '\n')
            fputc('\\', out);
        fputc(*text == '\n' ? 'n' : *text, out);
    }
    fputc('"', out);
}

/* A sample with two labels, each a key and its text. */
static void put_sample(FILE *out, const family *f, const char *const labels[4], double value)
{
    fprintf(out, "tracer_%s{", f->name);
    put_label(out, labels[0], labels[1]);
    fputc(',', out);
    put_label(out, labels[2], labels[3]);
    fputs("} ", out);
    tr_put_number(out, value);
    fputc('\n', out);
}

static double seconds(uint64_t ns)
{
    return (double)ns / (double)TR_SECOND;
}

static void put_run(FILE *out, const tr_summary *summary, const tr_health *health)
{
    const tr_run *run = &summary->run;
    const struct {
        family family;
        double value;
    } figures[] = {
        {{"up", "gauge", "Whether the process was recording at the last update."}, health->up},
        {{"paused", "gauge", "Whether the recording of phases is paused."}, health->paused},
        {{"start_time_seconds", "gauge", "When recording began, since 1970."},
         seconds(run->start_ns + (uint64_t)run->wall_offset_ns)},
        {{"last_update_timestamp_seconds", "gauge", "The time of these figures, since 1970."},
         seconds(run->end_ns + (uint64_t)run->wall_offset_ns)},
        {{"gc_overhead_ratio", "gauge", "Share of the last minute spent in collector pauses."},
         health->gc_overhead},
        {{"gc_seconds_total", "counter", "Time in which a collector pause was under way."},
         seconds(summary->gc_ns)},
        {{"lost_events_total", "counter", "Events that could not be recorded."},
         (double)run->lost_events},
        {{"unclosed_phases_total", "counter", "Phases that were closed without their own end."},
         (double)run->unclosed},
        {{"stray_ends_total", "counter", "Ends of phases that were not open."},
         (double)run->stray_ends},
    };
    for (size_t i = 0; i < TR_COUNT(figures); i++) {
        put_family(out, &figures[i].family);
        fprintf(out, "tracer_%s ", figures[i].family.name);
        tr_put_number(out, figures[i].value);
        fputc('\n', out);
    }
}

enum { CALLS, TOTAL, SELF, GC };

static const struct {
    family family;
    tr_lane_kind kind;
    int figure;
} row_families[] = {
    {{"phase_calls_total", "counter", "Calls of the phase."}, TR_LANE_THREAD, CALLS},
    {{"phase_seconds_total", "counter", "Time in the phase, with what ran inside it."},
     TR_LANE_THREAD,
     TOTAL},
    {{"phase_self_seconds_total", "counter", "Time in the phase and in none inside it."},
     TR_LANE_THREAD,
     SELF},
    {{"phase_gc_seconds_total", "counter", "Collector pauses while the phase was open."},
     TR_LANE_THREAD,
     GC},
    {{"gc_pauses_total", "counter", "Collector pauses of this kind."}, TR_LANE_GC, CALLS},
    {{"gc_pause_seconds_total", "counter", "Time in collector pauses of this kind."},
     TR_LANE_GC,
     TOTAL},
};

static void put_rows(FILE *out, size_t which, const tr_row *rows, size_t count)
{
    const family *f = &row_families[which].family;
    bool announced = false;
    for (const tr_row *row = rows; row < rows + count; row++) {
        if (row->kind != row_families[which].kind)
            continue;
        if (!announced)
            put_family(out, f);
        announced = true;
        const tr_figures *is = &row->figures;
        double values[] = {(double)is->calls, seconds(is->total_ns), seconds(is->self_ns),
                           seconds(is->gc_ns)};
        const char *key = row->kind == TR_LANE_GC ? "kind" : "phase";
        put_sample(out, f, (const char *[]){key, row->name, "group", row->group},
                   values[row_families[which].figure]);
    }
}

static void put_readings(FILE *out, const tr_summary *summary, tr_metric_kind kind)
{
    static const family families[] = {
        [TR_COUNTER] = {"amount_total", "counter", "What the program has added to the counter."},
        [TR_GAUGE] = {"value", "gauge", "What the program last set the gauge to."},
    };
    bool announced = false;
    for (size_t i = 0; i < summary->metric_count; i++) {
        const tr_reading *reading = &summary->metrics[i];
        if (reading->kind != kind)
            continue;
        if (!announced)
            put_family(out, &families[kind]);
        announced = true;
        const char *key = kind == TR_COUNTER ? "counter" : "gauge";
        put_sample(out, &families[kind],
                   (const char *[]){key, reading->name, "unit", reading->unit},
                   kind == TR_COUNTER ? (double)reading->sum : reading->value);
    }
}

int tr_summary_prometheus(FILE *out, const tr_summary *summary, const tr_health *health)
{
    size_t count = 0;
    tr_row *rows = tr_summary_by_name(summary, &count);
    if (!rows)
        return -1;
    put_run(out, summary, health);
    for (size_t i = 0; i < TR_COUNT(row_families); i++)
        put_rows(out, i, rows, count);
    put_readings(out, summary, TR_COUNTER);
    put_readings(out, summary, TR_GAUGE);
    free(rows);
    return 0;
}
