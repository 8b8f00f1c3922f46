/* A verdict for programs. docs/diff.md describes the fields. */
#include <math.h>

#include "base/text.h"
#include "diff/verdict.h"
#include "profile/json.h"

static const char *boolean(bool value)
{
    return value ? "true" : "false";
}

static void put_number(FILE *out, const char *key, double value)
{
    if (isfinite(value))
        fprintf(out, "\"%s\": %.15g, ", key, value);
    else
        fprintf(out, "\"%s\": null, ", key);
}

static void put_text(FILE *out, const char *key, const char *text)
{
    fprintf(out, "\"%s\": ", key);
    if (text)
        tr_put_json(out, text);
    else
        fputs("null", out);
    fputs(", ", out);
}

static void put_change(FILE *out, const char *key, const change *is)
{
    fputs("\n    ", out);
    tr_put_json(out, key);
    fputs(": {", out);
    put_number(out, "before", is->estimate.before);
    put_number(out, "after", is->estimate.after);
    put_number(out, "percent", is->estimate.percent);
    put_number(out, "low", is->estimate.low);
    put_number(out, "high", is->estimate.high);
    put_number(out, "p", is->estimate.p_changed);
    fprintf(out, "\"real\": %s}", boolean(is->real));
}

static void put_metrics(FILE *out, const verdict *result, const finding *found, tr_metric_kind kind)
{
    bool is_first = kind == TR_COUNTER; /* GC time follows other members */
    for (const change *is = found->changes + FIGURE_METRIC;
         is < found->changes + found->row->series_count; is++) {
        const tr_metric_def *metric = diff_metric(result->runs, is->figure);
        if (metric->kind != kind)
            continue;
        fputs(is_first ? "" : ",", out);
        put_change(out, metric->name, is);
        is_first = false;
    }
}

static void put_ending(FILE *out, const verdict *result, const finding *found)
{
    fputc(',', out);
    put_change(out, "calls", &found->changes[FIGURE_CALLS]);
    put_metrics(out, result, found, TR_GC_TIME);
    fputs(",\n    \"counters\": {", out);
    put_metrics(out, result, found, TR_COUNTER);
    fprintf(out, "},\n    \"regression\": %s, \"probes_could_explain\": %s}",
            boolean(found->regression), boolean(found->probes_could_explain));
}

static const char *presence(const diff_row *row)
{
    if (row->seen[BEFORE] && row->seen[AFTER])
        return "both";
    return row->seen[AFTER] ? "new" : "gone";
}

static void put_phase(FILE *out, const verdict *result, const finding *found)
{
    const phase_key *key = &found->row->key;
    fputs("\n  {", out);
    put_text(out, "name", key->name);
    put_text(out, "group", key->group);
    put_text(out, "file", key->file);
    put_text(out, "kind", tr_kind_names[key->kind]);
    put_text(out, "presence", presence(found->row));
    fprintf(out, "\"throttled\": %s,", boolean(found->row->throttled));
    put_change(out, "total_ns", &found->changes[FIGURE_TOTAL]);
    fputc(',', out);
    put_change(out, "self_ns", &found->changes[FIGURE_SELF]);
    put_ending(out, result, found);
}

static void put_settings(FILE *out, const verdict *result)
{
    const diff_settings *settings = &result->settings;
    put_number(out, "fail_above", settings->gate ? settings->margin : NAN);
    put_number(out, "min_change", settings->min_change);
    put_text(out, "metric",
             settings->figure == FIGURE_TOTAL ? NULL
             : settings->figure == FIGURE_CALLS
                 ? "calls"
                 : diff_metric(result->runs, settings->figure)->name);
    put_text(out, "per", settings->per);
    fprintf(out, "\"compensated\": %s", boolean(settings->compensate));
}

static void put_gate(FILE *out, const verdict *result)
{
    const diff_runs *runs = result->runs;
    bool is_decided = result->settings.gate && (can_judge(result) || runs->unfinished_count > 0);
    fprintf(out, ",\n \"passed\": %s, \"unfinished\": [",
            is_decided ? boolean(result->regressions == 0 && runs->unfinished_count == 0) : "null");
    for (size_t i = 0; i < runs->unfinished_count; i++) {
        const unfinished_run *run = &runs->unfinished[i];
        fputs(i > 0 ? ",\n  {" : "\n  {", out);
        put_text(out, "trace", run->name);
        put_text(out, "why", run->why);
        fprintf(out, "\"side\": \"%s\"}", run->side == BEFORE ? "before" : "after");
    }
    fputc(']', out);
}

void verdict_put_json(FILE *out, const verdict *result)
{
    fprintf(out, "{\"format\": 1, \"runs_before\": %zu, \"runs_after\": %zu, ",
            result->runs->runs[BEFORE], result->runs->runs[AFTER]);
    fprintf(out, "\"can_judge_noise\": %s, \"regressions\": %zu,\n ",
            boolean(result->can_judge_noise), result->regressions);
    put_settings(out, result);
    put_gate(out, result);
    fputs(",\n \"run\": {", out);
    put_change(out, "duration_ns", &result->findings[0].changes[FIGURE_TOTAL]);
    put_ending(out, result, &result->findings[0]);
    fputs(",\n \"phases\": [", out);
    for (size_t i = 1; i < result->count; i++) {
        if (i > 1)
            fputc(',', out);
        put_phase(out, result, &result->findings[i]);
    }
    fputs("]}\n", out);
}
