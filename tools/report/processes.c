/* How the processes of a trace differ, and which held the others up. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "otf/clip.h"
#include "report/report.h"

enum { BRIEF_PHASES = 10, BRIEF_DELAYS = 5 };
enum { COUNT, LEAST, MEAN, MOST, SLOWEST };

typedef struct {
    const report *report;
    const tr_row **rows;
} listing;

/* What the slowest process would save if all were even. */
static uint64_t unevenness(const tr_row *row)
{
    return row->processes.max_ns - row->processes.mean_ns;
}

/* Then its slowest process is not the cause of the imbalance, but the one that suffers most. */
static bool is_mostly_waiting(const tr_row *row)
{
    return row->figures.wait_ns > row->figures.total_ns / 2;
}

static int most_uneven_first(const void *left, const void *right)
{
    const tr_row *a = *(const tr_row *const *)left, *b = *(const tr_row *const *)right;
    if (is_mostly_waiting(a) != is_mostly_waiting(b))
        return is_mostly_waiting(a) ? 1 : -1;
    return unevenness(a) != unevenness(b) ? (unevenness(a) > unevenness(b) ? -1 : 1)
           : a < b                        ? -1
                                          : 1;
}

static void label_row(const void *data, size_t index, table_label *label)
{
    const listing *l = data;
    label->name = l->rows[index]->name;
    report_note(l->report, (uint32_t)(l->rows[index] - l->report->summary->phases),
                is_mostly_waiting(l->rows[index]) ? "mostly waiting" : "", label);
    label->marked = false;
}

static cell row_figure(const void *data, size_t index, size_t column_id)
{
    const tr_over_processes *is = &((const listing *)data)->rows[index]->processes;
    const uint64_t times[] = {[LEAST] = is->min_ns, [MEAN] = is->mean_ns, [MOST] = is->max_ns};
    if (column_id == SLOWEST) {
        cell name;
        tr_clip(name.text, sizeof name.text, is->slowest);
        return name;
    }
    return column_id == COUNT ? cell_count(is->count) : cell_duration(times[column_id]);
}

/* A throttled phase's totals tell only when it was throttled in each. */
int report_imbalance(const report *r, tr_lane_kind kind)
{
    const tr_summary *summary = r->summary;
    listing l = {r, (const tr_row **)tr_alloc(summary->phase_count, sizeof(tr_row *))};
    if (!l.rows)
        return -1;
    size_t count = 0;
    for (const tr_row *row = summary->phases; row < summary->phases + summary->phase_count; row++)
        if (row->kind == kind && row->processes.count > 1 && !row->throttled &&
            tr_view_shows(&r->view, summary, kind, row->figures.total_ns))
            l.rows[count++] = row;
    qsort((void *)l.rows, count, sizeof *l.rows, most_uneven_first);
    table_column columns[] = {{"Processes", .id = COUNT},
                              {"Least", LEAST, .with_next = true},
                              {"Mean", MEAN, .with_next = true},
                              {"Most", MOST, .with_next = true},
                              {"Slowest", .id = SLOWEST}};
    table t = {"Total in each process",
               columns,
               TR_COUNT(columns),
               r->brief ? TR_MIN(count, BRIEF_PHASES) : count,
               .data = &l,
               .label = label_row,
               .figure = row_figure};
    if (count > 0)
        table_print(&r->screen, &t);
    report_left_out(r, count - t.row_count);
    free((void *)l.rows);
    return 0;
}

static void put_delay(const screen *s, const tr_delay_row *delay, uint64_t all_ns)
{
    bool is_outside = strcmp(delay->phase, TR_NO_PHASE_NAME) == 0;
    bool is_several = strcmp(delay->phase, TR_OTHER_NAME) == 0;
    screen_say(s, INK_PLAIN, "- ", "%.80s spent longer %s%.200s, which made others wait %s (%s).",
               delay->process,
               is_outside   ? "outside any phase"
               : is_several ? "in several small phases"
                            : "in ",
               is_outside || is_several ? "" : delay->phase, cell_duration(delay->wait_ns).text,
               cell_percent(tr_share(delay->wait_ns, all_ns)).text);
}

void report_delays(const report *r)
{
    const tr_summary *summary = r->summary;
    uint64_t all_ns = summary->nodes[0].figures.wait_ns;
    if (summary->delay_count == 0)
        return;
    fputc('\n', r->screen.out);
    screen_say(&r->screen, INK_BOLD, "", "Processes waited %s for one another, in all.",
               cell_duration(all_ns).text);
    double least = r->brief ? 0.01 : r->view.threshold;
    size_t most = r->brief ? TR_MIN(summary->delay_count, BRIEF_DELAYS) : summary->delay_count;
    size_t shown = 0;
    while (shown < most &&
           (shown == 0 || tr_share(summary->delays[shown].wait_ns, all_ns) >= least))
        put_delay(&r->screen, &summary->delays[shown++], all_ns);
    report_left_out(r, summary->delay_count - shown);
}
