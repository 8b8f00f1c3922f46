/* What a summary says of processes: a row for each, how they differ, and who delayed the others. */
#include <stdlib.h>
#include <string.h>

#include "profile/delays.h"
#include "profile/draft.h"
#include "profile/imbalance.h"

static int add_lane(tr_lane_totals *sum, tr_arena *arena, const tr_lane_totals *lane)
{
    sum->ran = true;
    sum->resumes += lane->resumes;
    sum->clipped += lane->clipped;
    sum->outer_slices += lane->outer_slices;
    sum->total_ns += lane->total_ns;
    sum->gc_ns += lane->gc_ns;
    sum->wait_ns += lane->wait_ns;
    return tr_amounts_merge(&sum->amounts, arena, &lane->amounts) < 0
               ? -1
               : tr_histogram_merge(&sum->histogram, arena, &lane->histogram);
}

/* Another tool's trace has no process ids, and tells of a process's life only by its events. */
static uint64_t outside_mpi_ns(const tr_process_def *def, const tr_process_tally *tally)
{
    uint64_t life_ns = def->pid ? def->end_ns - def->start_ns : tally->last_ns - tally->first_ns;
    return tr_saturating_sub(life_ns, tally->mpi_ns);
}

static int add_row(tr_draft *draft, uint32_t process, tr_lane_kind kind, const tr_lane_totals *sum)
{
    const tr_imbalance *imbalance = draft->profile->imbalance;
    const tr_process_def *def = tr_process(draft->profile->trace, process);
    tr_summary *summary = draft->summary;
    tr_row *row = &summary->processes[summary->process_row_count++];
    *row = (tr_row){tr_draft_process_name(draft, process),
                    tr_arena_text(&summary->arena, def->host), "", .kind = kind, .pid = def->pid};
    row->calls_mpi =
        kind == TR_LANE_THREAD && imbalance && imbalance->processes[process].mpi_ns > 0;
    if (row->calls_mpi)
        row->outside_mpi_ns = outside_mpi_ns(def, &imbalance->processes[process]);
    return row->name && row->group ? tr_draft_totals(draft, row, sum) : -1;
}

static int add_rows(tr_draft *draft, tr_arena *scratch)
{
    const tr_profile *profile = draft->profile;
    uint32_t count = profile->trace->processes.count;
    tr_lane_totals(*sums)[TR_LANE_KINDS] = tr_arena_alloc(scratch, (count + 1) * sizeof *sums);
    draft->summary->processes = tr_draft_array(draft, draft->summary->thread_count, sizeof(tr_row));
    if (!sums || !draft->summary->processes)
        return -1;
    for (uint32_t id = 0; id < profile->lane_capacity; id++) {
        const tr_lane_def *lane = profile->lanes[id].ran ? tr_lane(profile->trace, id) : NULL;
        if (lane && lane->process < count &&
            add_lane(&sums[lane->process][lane->kind], scratch, &profile->lanes[id]) < 0)
            return -1;
    }
    for (uint32_t process = 0; process < count; process++)
        for (tr_lane_kind kind = 0; kind < TR_LANE_KINDS; kind++)
            if (sums[process][kind].ran && add_row(draft, process, kind, &sums[process][kind]) < 0)
                return -1;
    return 0;
}

static int add_imbalance(tr_draft *draft, const tr_pending *phases)
{
    for (const tr_entry *entry = phases->oldest; entry; entry = entry->newer) {
        const tr_phase_imbalance *is = (const tr_phase_imbalance *)entry;
        tr_row *row = &draft->summary->phases[draft->row_numbers[entry->scope][entry->id] - 1];
        row->processes = (tr_over_processes){is->count, is->min_ns, is->sum_ns / is->count,
                                             is->max_ns, tr_draft_process_name(draft, is->slowest)};
        if (!row->processes.slowest)
            return -1;
    }
    return 0;
}

static int largest_first(const void *left, const void *right)
{
    const tr_delay_row *a = left, *b = right;
    if (a->wait_ns != b->wait_ns)
        return a->wait_ns > b->wait_ns ? -1 : 1;
    int by_process = strcmp(a->process, b->process);
    return by_process ? by_process : strcmp(a->phase, b->phase);
}

static int add_delays(tr_draft *draft, const tr_pending *found)
{
    tr_summary *summary = draft->summary;
    if (!(summary->delays = tr_draft_array(draft, found->count, sizeof *summary->delays)))
        return -1;
    for (const tr_entry *entry = found->oldest; entry; entry = entry->newer) {
        uint32_t phase = (uint32_t)entry->id;
        tr_delay_row row = {tr_draft_process_name(draft, entry->scope),
                            phase == TR_ROOT_PHASE ? TR_NO_PHASE_NAME
                            : phase == TR_OTHER_PHASE
                                ? TR_OTHER_NAME
                                : summary->phases[tr_draft_row(draft, phase)].name,
                            ((const tr_delay *)entry)->wait_ns};
        if (!row.process)
            return -1;
        if (row.wait_ns > 0)
            summary->delays[summary->delay_count++] = row;
    }
    qsort(summary->delays, summary->delay_count, sizeof *summary->delays, largest_first);
    return 0;
}

int tr_draft_processes(tr_draft *draft)
{
    const tr_profile *profile = draft->profile;
    tr_arena scratch = {0};
    bool done = add_rows(draft, &scratch) == 0 &&
                (!profile->imbalance || add_imbalance(draft, &profile->imbalance->phases) == 0) &&
                (!profile->delays || add_delays(draft, &profile->delays->found) == 0);
    tr_arena_free(&scratch);
    return done ? 0 : -1;
}
