/* A verdict for people: a few lines for each phase, and the conclusion last. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "diff/verdict.h"

#define COLUMNS "  %-5s %12s %12s %10s"

/* With --per, a figure may be a small fraction. */
static tr_short_text figure_text(figure which, double value)
{
    tr_short_text result;
    if (which != FIGURE_CALLS && value >= 100 && value < 1e19)
        return tr_duration_text((uint64_t)(value + 0.5));
    snprintf(result.text, sizeof result.text, value >= 100 && value < 1e15 ? "%.0f%s" : "%.3g%s",
             value, which == FIGURE_CALLS ? "" : " ns");
    return result;
}

static tr_short_text percent_text(double percent)
{
    tr_short_text result = {"-"};
    if (!isnan(percent))
        snprintf(result.text, sizeof result.text, fabs(percent) < 1e6 ? "%+.1f%%" : "%+.0e%%",
                 percent);
    return result;
}

static void put_change(FILE *out, const char *label, const finding *found, figure which)
{
    const estimate *change = &found->changes[which];
    fprintf(out, COLUMNS, label, figure_text(which, change->before).text,
            figure_text(which, change->after).text, percent_text(change->percent).text);
    if (change->low < change->high && found->row->seen_after)
        fprintf(out, " %c  %s to %s", found->real[which] ? '*' : ' ',
                percent_text(change->low).text, percent_text(change->high).text);
    else if (found->real[which])
        fputs(" *", out);
    fputc('\n', out);
}

/* Samples have none. */
static void put_calls(FILE *out, const finding *found)
{
    if (found->changes[FIGURE_CALLS].before > 0 || found->changes[FIGURE_CALLS].after > 0)
        put_change(out, "calls", found, FIGURE_CALLS);
}

static void put_title(FILE *out, const finding *found)
{
    const diff_matrix_row *row = found->row;
    tr_put_visible(out, row->name);
    if (*row->group && strcmp(row->group, row->name) != 0) {
        fputs(" [", out);
        tr_put_visible(out, row->group);
        fputc(']', out);
    }
    if (row->kind != TR_LANE_THREAD)
        fputs(row->kind == TR_LANE_GC ? " (GC pause)" : " (sampled)", out);
    if (row->seen_before != row->seen_after)
        fputs(row->seen_after ? " (new)" : " (gone)", out);
    if (found->regression)
        fputs(" (REGRESSION)", out);
    if (found->probes_could_explain)
        fputs(" (probe cost?)", out);
    fputc('\n', out);
}

static void put_heading(FILE *out, const verdict *result)
{
    fprintf(out, "Runs: %zu before, %zu after.\n", result->matrix->runs_before,
            result->matrix->runs_after);
    if (result->settings.compensate)
        fputs("Times are less the cost of the probes.\n", out);
    if (result->settings.per) {
        fputs("Figures are per unit of the counter ", out);
        tr_put_visible(out, result->settings.per);
        fputs(".\n", out);
    }
    fprintf(out, "\n" COLUMNS "%s\n", "", "before", "after", "change",
            result->can_judge_noise ? "    95% interval" : "");
}

static void put_conclusion(FILE *out, const verdict *result)
{
    if (!result->can_judge_noise) {
        fputs("\nOne run a side: cannot judge noise. Record several of each.\n", out);
        return;
    }
    fputs("\n* is a real change: beyond the noise, allowing for the number of phases.\n", out);
    if (!result->settings.gate)
        return;
    if (result->regressions == 0)
        fprintf(out, "No significant slowdown of more than %g%%.\n", result->settings.margin);
    for (size_t i = 0; i < result->count; i++) {
        const finding *found = &result->findings[i];
        if (!found->regression)
            continue;
        fprintf(out, "Slower by more than %g%%: ", result->settings.margin);
        tr_put_visible(out, found->row->name);
        fprintf(out, ", %s\n", percent_text(found->changes[FIGURE_TOTAL].percent).text);
    }
}

void verdict_put_text(FILE *out, const verdict *result)
{
    put_heading(out, result);
    put_title(out, &result->findings[0]);
    put_change(out, "time", &result->findings[0], FIGURE_TOTAL);
    if (!result->findings[0].row->throttled)
        put_calls(out, &result->findings[0]);
    for (size_t i = 1; i < result->count; i++) {
        const finding *found = &result->findings[i];
        if (found->row->throttled) {
            fputs("Throttled, and so not compared: ", out);
            put_title(out, found);
            continue;
        }
        put_title(out, found);
        put_change(out, "total", found, FIGURE_TOTAL);
        put_change(out, "self", found, FIGURE_SELF);
        put_calls(out, found);
    }
    put_conclusion(out, result);
}
