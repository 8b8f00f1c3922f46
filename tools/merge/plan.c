#include "merge/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli.h"

/* Called before the part's processes are added, so that the first part finds none. */
static int agree_on_command(tr_trace *all, const char *command)
{
    if (all->processes.count == 0)
        return (all->command = tr_arena_text(&all->arena, command)) ? 0 : -1;
    if (all->command && strcmp(all->command, command) != 0)
        all->command = NULL;
    return 0;
}

static int copy_definitions(merge_plan *plan, planned_part *planned, const tr_trace *trace)
{
    if (agree_on_command(&plan->all, tr_trace_command(trace)) < 0)
        return -1;
    *planned = (planned_part){trace->run, plan->all.processes.count, trace->processes.count,
                              plan->all.lanes.count, trace->lanes.count};
    for (uint32_t id = 0; id < planned->process_count; id++)
        if (tr_define_process(&plan->all, tr_process(trace, id)) == TR_NONE)
            return -1;
    for (uint32_t id = 0; id < planned->lane_count; id++) {
        tr_lane_def lane = *tr_lane(trace, id);
        lane.process += planned->first_process;
        if (tr_define_lane(&plan->all, &lane) == TR_NONE)
            return -1;
    }
    return 0;
}

static int survey_part(merge_plan *plan, size_t index)
{
    part *item = &plan->list->items[index];
    tr_source *source = part_open(item);
    if (!source && item->optional && errno != ENOMEM) {
        cli_say("warning: %s; it is left out", tr_error());
        item->skipped = true;
        return 0;
    }
    int result = source ? copy_definitions(plan, &plan->parts[index], &source->trace) : -1;
    part_close(item, source);
    return result;
}

int plan_survey(merge_plan *plan, part_list *list)
{
    *plan = (merge_plan){.list = list, .parts = tr_alloc(list->count, sizeof *plan->parts)};
    if (!plan->parts)
        return -1;
    bool any = false;
    for (size_t i = 0; i < list->count; i++) {
        if (survey_part(plan, i) < 0)
            return -1;
        any |= !list->items[i].skipped;
    }
    if (!any)
        return tr_fail(EINVAL, "none of the traces could be read; the warnings above say why");
    plan->processes = tr_alloc(plan->all.processes.count, sizeof *plan->processes);
    plan->lanes = tr_alloc(plan->all.lanes.count, sizeof *plan->lanes);
    return plan->processes && plan->lanes ? 0 : -1;
}

void plan_free(merge_plan *plan)
{
    free(plan->parts);
    free(plan->processes);
    free(plan->lanes);
    tr_trace_free(&plan->all);
}
