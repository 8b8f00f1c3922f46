/* Numbers are LEB128, a list begins with its length, and a text with its size in bytes. A time
 * counts from the origin or from the time before it in its list, which keeps it short. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "named.h"
#include "namesakes.h"
#include "viewer/page.h"
#include "viewer/phase_rows.h"

static void pack_text(tr_packer *out, const char *text)
{
    size_t size = strlen(text);
    tr_pack(out, size);
    tr_pack_bytes(out, text, size);
}

/* As little-endian IEEE 754, on any machine. */
static void pack_real(tr_packer *out, double value)
{
    uint64_t bits;
    unsigned char bytes[sizeof bits];
    memcpy(&bits, &value, sizeof bits);
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(bits >> 8 * i);
    tr_pack_bytes(out, bytes, sizeof bytes);
}

static void pack_time(tr_packer *out, uint64_t ns, uint64_t since_ns)
{
    tr_pack(out, tr_saturating_sub(ns, since_ns));
}

#define PACK_NUMBERS(out, ...)                                                                     \
    pack_numbers(out, (const uint64_t[]){__VA_ARGS__}, TR_COUNT(((uint64_t[]){__VA_ARGS__})))

static void pack_numbers(tr_packer *out, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tr_pack(out, numbers[i]);
}

/* As the report gives it. */
static double gc_share(const tr_summary *summary)
{
    if (summary->busy_ns[TR_LANE_GC] > 0)
        return tr_share(summary->gc_ns, tr_summary_duration(summary));
    return tr_share(summary->sampled_gc_ns, summary->busy_ns[TR_LANE_SAMPLES]);
}

/* By name, with an empty one after the last. */
static void pack_run_fields(tr_packer *out, const tr_run *run)
{
    for (const tr_run_field *field = NULL; (field = tr_run_next(run, field));) {
        pack_text(out, field->name);
        pack_real(out, (double)tr_run_get(run, field));
    }
    pack_text(out, "");
}

static void pack_run(tr_packer *out, const page_content *content)
{
    const tr_summary *summary = content->summary;
    const tr_run *run = &summary->run;
    const timeline *drawn = content->drawn;
    pack_run_fields(out, run);
    pack_text(out, content->name);
    pack_text(out, summary->process.command);
    pack_text(out, summary->process.host);
    pack_real(out,
              run->wall_offset_ns ? (double)run->wall_offset_ns + (double)content->origin_ns : 0);
    pack_time(out, run->start_ns, content->origin_ns);
    pack_time(out, run->end_ns, content->origin_ns);
    pack_real(out, gc_share(summary));
    tr_pack(out, tr_summary_samples(summary, summary->busy_ns[TR_LANE_SAMPLES]));
    PACK_NUMBERS(out, drawn->spans.grain_ns, drawn->series.grain_ns, drawn->slices_too_deep,
                 drawn->spans_crowded_out, drawn->annotations_left_out,
                 content->trace->run.min_duration_ns);
    pack_text(out, named_unclosed(summary).text);
    pack_text(out, named_stray_ends(summary).text);
    pack_text(out, named_skipped(run).text);
}

static void pack_phase(tr_packer *out, const tr_summary *summary, const tr_row *phase,
                       const char *note)
{
    const tr_figures *figures = &phase->figures;
    bool sampled = phase->kind == TR_LANE_SAMPLES;
    pack_text(out, phase->name);
    pack_text(out, phase->group);
    pack_text(out, phase->file);
    pack_text(out, note);
    PACK_NUMBERS(out, phase->line, phase->kind, figures->calls, figures->total_ns, figures->self_ns,
                 figures->gc_ns, phase->min_ns, phase->median_ns, phase->p99_ns, phase->max_ns);
    tr_pack(out, sampled ? tr_summary_samples(summary, figures->total_ns) : 0);
    tr_pack(out, phase->collector);
    tr_pack(out, phase->throttled);
    size_t count = 0;
    for (tr_amount gain = TR_BEFORE_AMOUNTS; tr_next_amount(summary, figures, &gain);)
        count++;
    tr_pack(out, count);
    for (tr_amount gain = TR_BEFORE_AMOUNTS; tr_next_amount(summary, figures, &gain);) {
        tr_pack(out, gain.metric);
        pack_real(out, (double)gain.amount);
    }
}

static void pack_metric(tr_packer *out, const char *name, const char *unit, tr_metric_kind kind)
{
    pack_text(out, name);
    pack_text(out, unit);
    tr_pack(out, kind == TR_GAUGE);
}

static void pack_summary(tr_packer *out, const tr_summary *summary)
{
    tr_pack(out, summary->metric_count);
    for (size_t i = 0; i < summary->metric_count; i++) {
        const tr_reading *metric = &summary->metrics[i];
        pack_metric(out, metric->label, metric->unit, metric->kind);
    }
    tr_arena arena = {0};
    const char **notes = namesake_notes(summary, &arena);
    out->failed |= !notes;
    tr_pack(out, summary->phase_count);
    for (size_t i = 0; notes && i < summary->phase_count; i++)
        pack_phase(out, summary, &summary->phases[i], notes[i]);
    tr_arena_free(&arena);
    tr_pack(out, summary->group_count);
    for (const tr_row *row = summary->groups; row < summary->groups + summary->group_count; row++) {
        pack_text(out, row->name);
        PACK_NUMBERS(out, row->kind, row->figures.total_ns);
    }
    tr_pack(out, summary->node_count - 1);
    for (const tr_node *node = summary->nodes + 1; node < summary->nodes + summary->node_count;
         node++)
        PACK_NUMBERS(out, node->parent, node->phase, node->figures.calls, node->figures.total_ns,
                     node->figures.self_ns);
}

static int pack_places(tr_packer *out, const tr_trace *trace)
{
    tr_pack(out, trace->processes.count);
    for (uint32_t id = 0; id < trace->processes.count; id++) {
        const tr_process_def *process = tr_process(trace, id);
        char *name = tr_process_name(process);
        if (!name)
            return -1;
        pack_text(out, name);
        pack_text(out, process->host);
        tr_pack(out, process->pid);
        free(name);
    }
    tr_pack(out, trace->lanes.count);
    for (uint32_t id = 0; id < trace->lanes.count; id++) {
        const tr_lane_def *lane = tr_lane(trace, id);
        pack_text(out, lane->name);
        PACK_NUMBERS(out, lane->kind, lane->process, lane->thread_id);
    }
    return 0;
}

/* A span of one slice, as most are, ends with a 0. */
static void pack_span(tr_packer *out, const span *next, uint64_t since_ns, uint32_t row)
{
    pack_time(out, next->start_ns, since_ns);
    PACK_NUMBERS(out, next->end_ns - next->start_ns, row, next->slices - 1);
    if (next->slices > 1)
        PACK_NUMBERS(out, next->busy_ns, next->lead_ns < next->busy_ns);
}

static int pack_spans(tr_packer *out, const page_content *content)
{
    const span_set *set = &content->drawn->spans;
    phase_rows rows;
    if (phase_rows_find(&rows, content->trace, content->summary) < 0)
        return -1;
    tr_pack(out, set->row_count);
    for (size_t i = 0; i < set->row_count; i++) {
        const span_row *row = &set->rows[i];
        const uint32_t *row_of = rows.by_kind[tr_lane(content->trace, row->lane)->kind];
        uint64_t since_ns = content->origin_ns;
        PACK_NUMBERS(out, row->lane, row->count);
        for (const span *next = row->spans; next < row->spans + row->count; next++) {
            pack_span(out, next, since_ns, row_of[next->phase]);
            since_ns = next->end_ns;
        }
    }
    phase_rows_free(&rows);
    return 0;
}

static void pack_series(tr_packer *out, const page_content *content, const series *line)
{
    const tr_metric_def *metric = tr_metric(content->trace, line->metric);
    uint64_t since_ns = content->origin_ns;
    tr_pack(out, line->lane);
    pack_metric(out, metric->name, metric->unit, line->is_gauge ? TR_GAUGE : TR_COUNTER);
    tr_pack(out, line->count);
    for (const point *next = line->points; next < line->points + line->count; next++) {
        pack_time(out, next->ns, since_ns);
        pack_real(out, next->value);
        if (line->is_gauge) {
            pack_real(out, next->low);
            pack_real(out, next->high);
        }
        since_ns = next->ns;
    }
}

static void pack_annotation(tr_packer *out, const page_content *content, const annotation *next)
{
    PACK_NUMBERS(out, next->lane, next->depth);
    pack_time(out, next->owner_ns, content->origin_ns);
    pack_time(out, next->ns, content->origin_ns);
    pack_text(out, next->key);
    pack_text(out, next->text);
}

int page_pack(tr_packer *out, const page_content *content)
{
    const timeline *drawn = content->drawn;
    pack_run(out, content);
    pack_summary(out, content->summary);
    if (pack_places(out, content->trace) < 0 || pack_spans(out, content) < 0)
        return -1;
    tr_pack(out, drawn->series.count);
    for (size_t i = 0; i < drawn->series.count; i++)
        pack_series(out, content, &drawn->series.all[i]);
    tr_pack(out, drawn->annotation_count);
    for (size_t i = 0; i < drawn->annotation_count; i++)
        pack_annotation(out, content, &drawn->annotations[i]);
    return out->failed ? tr_fail_memory() : 0;
}
