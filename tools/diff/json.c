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

static void put_change(FILE *out, const char *key, const finding *found, figure which)
{
    const estimate *change = &found->changes[which];
    fprintf(out, "\n    \"%s\": {", key);
    put_number(out, "before", change->before);
    put_number(out, "after", change->after);
    put_number(out, "percent", change->percent);
    put_number(out, "low", change->low);
    put_number(out, "high", change->high);
    put_number(out, "p", change->p_changed);
    fprintf(out, "\"real\": %s},", boolean(found->real[which]));
}

static void put_ending(FILE *out, const finding *found)
{
    put_change(out, "calls", found, FIGURE_CALLS);
    fprintf(out, "\n    \"regression\": %s, \"probes_could_explain\": %s}",
            boolean(found->regression), boolean(found->probes_could_explain));
}

static const char *presence(const diff_matrix_row *row)
{
    if (row->seen_before && row->seen_after)
        return "both";
    return row->seen_after ? "new" : "gone";
}

static void put_phase(FILE *out, const finding *found)
{
    fputs("\n  {\"name\": ", out);
    tr_put_json(out, found->row->name);
    fputs(", \"group\": ", out);
    tr_put_json(out, found->row->group);
    fprintf(out, ", \"kind\": \"%s\", \"presence\": \"%s\",", tr_kind_names[found->row->kind],
            presence(found->row));
    fprintf(out, " \"throttled\": %s,", boolean(found->row->throttled));
    put_change(out, "total_ns", found, FIGURE_TOTAL);
    put_change(out, "self_ns", found, FIGURE_SELF);
    put_ending(out, found);
}

static void put_settings(FILE *out, const diff_settings *settings)
{
    put_number(out, "fail_above", settings->gate ? settings->margin : NAN);
    fprintf(out, "\"compensated\": %s, \"per\": ", boolean(settings->compensate));
    if (settings->per)
        tr_put_json(out, settings->per);
    else
        fputs("null", out);
}

void verdict_put_json(FILE *out, const verdict *result)
{
    fprintf(out, "{\"format\": 1, \"runs_before\": %zu, \"runs_after\": %zu, ",
            result->matrix->runs_before, result->matrix->runs_after);
    fprintf(out, "\"can_judge_noise\": %s, \"regressions\": %zu,\n ",
            boolean(result->can_judge_noise), result->regressions);
    put_settings(out, &result->settings);
    fputs(",\n \"run\": {", out);
    put_change(out, "duration_ns", &result->findings[0], FIGURE_TOTAL);
    put_ending(out, &result->findings[0]);
    fputs(",\n \"phases\": [", out);
    for (size_t i = 1; i < result->count; i++) {
        if (i > 1)
            fputc(',', out);
        put_phase(out, &result->findings[i]);
    }
    fputs("]}\n", out);
}
