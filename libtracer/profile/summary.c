/* Making a summary: its run, its threads and its root. */
#include <stdlib.h>

#include "base/memory.h"
#include "profile/draft.h"

static int copy_run(tr_summary *summary, const tr_trace *trace)
{
    summary->run = trace->run;
    summary->process_count = trace->processes.count;
    tr_process_def *process = &summary->process;
    *process = summary->process_count ? *tr_process(trace, 0) : (tr_process_def){.rank = -1};
    process->command = tr_arena_text(&summary->arena, tr_trace_command(trace));
    process->host = tr_arena_text(&summary->arena, process->host);
    process->boot = tr_arena_text(&summary->arena, process->boot);
    process->name = tr_arena_text(&summary->arena, process->name);
    return process->command && process->host && process->boot && process->name ? 0 : -1;
}

static int name_thread(tr_summary *summary, tr_row *row, const tr_trace *trace, uint32_t lane)
{
    const tr_lane_def *def = tr_lane(trace, lane);
    row->kind = def->kind;
    row->name = tr_arena_text(&summary->arena, tr_lane_name(def));
    row->group = row->file = "";
    if (def->process < trace->processes.count) {
        char *process = tr_process_name(tr_process(trace, def->process));
        row->group = process ? tr_arena_text(&summary->arena, process) : NULL;
        free(process);
    }
    return row->name && row->group ? 0 : -1;
}

static int add_thread(tr_draft *draft, uint32_t lane)
{
    tr_summary *summary = draft->summary;
    const tr_stack *stack = &draft->profile->stacks[lane];
    tr_row *row = &summary->threads[summary->thread_count++];
    if (name_thread(summary, row, draft->profile->trace, lane) < 0)
        return -1;
    uint64_t slices = tr_histogram_count(&stack->histogram);
    row->figures = (tr_figures){
        .calls = row->kind == TR_LANE_SAMPLES ? 0 : tr_saturating_sub(slices, stack->resumes),
        .slices = slices,
        .total_ns = stack->total_ns,
        .self_ns = stack->total_ns,
        .gc_ns = row->kind == TR_LANE_GC ? stack->total_ns : 0,
    };
    row->outer_slices = stack->outer_slices;
    row->child_slices = row->inner_slices = tr_saturating_sub(slices, stack->outer_slices);
    tr_row_set_histogram(row, &stack->histogram);
    return tr_draft_amounts(draft, &row->figures, &stack->frames[0].amounts);
}

/* Also adds up, in `sums`, what the counters gained on all lanes. */
static int add_threads(tr_draft *draft, tr_amounts *sums)
{
    const tr_profile *profile = draft->profile;
    draft->summary->threads = tr_draft_array(draft, profile->stack_capacity, sizeof(tr_row));
    if (!draft->summary->threads)
        return -1;
    for (uint32_t lane = 0; lane < profile->stack_capacity; lane++) {
        const tr_stack *stack = &profile->stacks[lane];
        if (stack->frames &&
            (add_thread(draft, lane) < 0 || tr_amounts_merge(sums, &stack->frames[0].amounts) < 0))
            return -1;
    }
    return 0;
}

static uint64_t run_gc_ns(const tr_summary *summary, const tr_trace *trace)
{
    uint64_t duration = tr_summary_duration(summary);
    uint64_t paused = summary->busy_ns[TR_LANE_GC];
    if (paused == 0)
        paused = summary->sampled_gc_ns;
    if (summary->process_count <= 1)
        return TR_MIN(paused, duration);

    uint64_t lifetimes = 0;
    for (uint32_t i = 0; i < summary->process_count; i++) {
        const tr_process_def *process = tr_process(trace, i);
        lifetimes +=
            process->end_ns ? tr_saturating_sub(process->end_ns, process->start_ns) : duration;
    }
    return paused < lifetimes ? (uint64_t)(tr_share(paused, lifetimes) * (double)duration)
                              : TR_MIN(paused, duration);
}

void tr_summary_time_root(tr_summary *summary)
{
    tr_figures *root = &summary->nodes[0].figures;
    root->total_ns = TR_MAX(tr_summary_duration(summary), summary->busy_ns[TR_LANE_THREAD]);
    root->self_ns = root->total_ns - summary->busy_ns[TR_LANE_THREAD];
    root->gc_ns = summary->gc_ns;
}

static int add_root(tr_draft *draft, const tr_amounts *sums)
{
    tr_summary *summary = draft->summary;
    tr_figures *root = &summary->nodes[0].figures;
    if (tr_draft_amounts(draft, root, sums) < 0)
        return -1;
    summary->gc_ns = run_gc_ns(summary, draft->profile->trace);
    tr_summary_time_root(summary);
    for (size_t i = 0; i < root->amount_count; i++)
        summary->metrics[root->amounts[i].metric].sum = root->amounts[i].amount;
    return 0;
}

static tr_summary *summarize_closed(const tr_profile *profile)
{
    tr_draft draft = {.profile = profile, .summary = tr_alloc(1, sizeof(tr_summary))};
    tr_amounts sums = {0};
    bool made = draft.summary && copy_run(draft.summary, profile->trace) == 0 &&
                tr_draft_readings(&draft) == 0 && tr_draft_paths(&draft) == 0 &&
                add_threads(&draft, &sums) == 0 && add_root(&draft, &sums) == 0;
    free(sums.items);
    if (made)
        return draft.summary;
    tr_summary_free(draft.summary);
    return NULL;
}

static tr_profile *copy_of(const tr_profile *profile)
{
    tr_packer bytes = {0};
    tr_profile *copy = NULL;
    tr_profile_pack(profile, &bytes);
    if (bytes.failed)
        tr_fail_memory();
    else
        copy = tr_profile_unpack(profile->trace, 0,
                                 &(tr_unpacker){bytes.data, bytes.data + bytes.size, false});
    free(bytes.data);
    return copy;
}

static int close_all(tr_profile *profile)
{
    for (uint32_t lane = 0; lane < profile->stack_capacity; lane++) {
        const tr_stack *stack = &profile->stacks[lane];
        tr_event end = {.ns = TR_MAX(profile->trace->run.end_ns, stack->last_ns), .kind = TR_END};
        while (stack->depth > 0)
            if (tr_profile_fold(profile, lane, &end, 1) < 0)
                return -1;
    }
    return 0;
}

static bool has_open_phases(const tr_profile *profile)
{
    for (size_t lane = 0; lane < profile->stack_capacity; lane++)
        if (profile->stacks[lane].depth > 0)
            return true;
    return false;
}

tr_summary *tr_summarize(const tr_profile *profile)
{
    if (!has_open_phases(profile))
        return summarize_closed(profile);
    tr_profile *copy = copy_of(profile);
    tr_summary *summary = copy && close_all(copy) == 0 ? summarize_closed(copy) : NULL;
    tr_profile_free(copy);
    return summary;
}

void tr_summary_free(tr_summary *summary)
{
    if (!summary)
        return;
    tr_arena_free(&summary->arena);
    free(summary);
}
