/* What to do about phases that are mostly the cost of recording them. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "profile/compensate.h"
#include "report/report.h"

enum { SUGGESTED_AT_MOST = 8 };

/* A glob that matches `name`, as an option's value between a shell's single quotes. What would not
 * survive the way there, or could steer the terminal, is left to a wildcard. */
static void put_glob(FILE *out, const char *name)
{
    for (const char *at = name; *at; at++) {
        bool is_edge = at == name || !at[1];
        if ((unsigned char)*at < ' ' || *at == '\x7f' || *at == '\\' || (*at == ' ' && is_edge))
            fputc('?', out);
        else if (strchr("*?[", *at))
            fprintf(out, "[%c]", *at);
        else if (*at == ',')
            fputs("\\,", out);
        else if (*at == '\'')
            fputs("'\\''", out);
        else
            fputc(*at, out);
    }
}

static int most_slices_first(const void *left, const void *right)
{
    const tr_row *a = *(const tr_row *const *)left;
    const tr_row *b = *(const tr_row *const *)right;
    if (a->figures.slices != b->figures.slices)
        return a->figures.slices > b->figures.slices ? -1 : 1;
    return a < b ? -1 : 1;
}

/* The setting that skips the first `count` phases. The caller frees it. */
static char *setting_for(const tr_row *const *phases, size_t count)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputs("  TRACER_OPTIONS='", out);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",skip=" : "skip=", out);
        put_glob(out, phases[i]->name);
    }
    fputc('\'', out);
    fclose(out);
    return text;
}

/* The line is for pasting, so it is never cut: it names fewer phases instead, but at least one. */
static int put_setting(const screen *s, const tr_row *const *phases, size_t count)
{
    for (; count > 0; count--) {
        char *setting = setting_for(phases, count);
        if (!setting)
            return tr_fail_memory();
        bool fits = count == 1 || screen_width_of(setting) <= s->width;
        if (fits) {
            screen_put(s, INK_BOLD, setting, SCREEN_UNBOUNDED);
            fputc('\n', s->out);
        }
        free(setting);
        if (fits)
            break;
    }
    return 0;
}

int report_probe_advice(const report *r)
{
    const tr_summary *summary = r->summary;
    const tr_row **small = (const tr_row **)tr_alloc(summary->phase_count, sizeof(tr_row *));
    if (!small)
        return -1;
    size_t count = 0;
    for (const tr_row *row = summary->phases; row < summary->phases + summary->phase_count; row++)
        if (*row->name && tr_row_is_mostly_probes(summary, row))
            small[count++] = row;
    qsort((void *)small, count, sizeof(tr_row *), most_slices_first);
    if (count > 0) {
        fputc('\n', r->screen.out);
        screen_say(&r->screen, INK_WARNING, "* ",
                   "%s %s mostly the cost of recording, %.1f ns a call. Subtract that with "
                   "--compensate, or record with",
                   cell_count(count).text, plural(count, "phase is", "phases are"),
                   summary->run.pair_ps / 1000.0);
    }
    int status = put_setting(&r->screen, small, TR_MIN(count, SUGGESTED_AT_MOST));
    free((void *)small);
    return status;
}
