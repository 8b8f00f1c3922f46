#include "merge/merge.h"

#include <inttypes.h>

#include "cli.h"
#include "merge/plan.h"

static void tell_unfinished(const merge_plan *plan)
{
    size_t count = 0;
    const char *example = NULL;
    for (size_t i = 0; i < plan->list->count; i++) {
        const part *item = &plan->list->items[i];
        if (part_is_journal(item) && !item->skipped && !plan->parts[i].run.complete) {
            example = tr_process(&plan->all, plan->parts[i].first_process)->command;
            count++;
        }
    }
    if (count == 1)
        cli_say("1 process had not finished, and was read from its journal: %s", example);
    else if (count > 1)
        cli_say("%zu processes had not finished, and were read from their journals, such as: %s",
                count, example);
}

static void tell(const merge_plan *plan, const tr_trace *merged, const char *base,
                 const char *method, const char *align)
{
    tell_unfinished(plan);
    if (merged->run.skipped_records > 0)
        cli_say("%" PRIu64 " records of kinds that tracer does not model were left out",
                merged->run.skipped_records);
    uint32_t count = merged->processes.count;
    if (count == 1 || plan->list->count == 1)
        cli_say("wrote %s, with %" PRIu32 " process%s", base, count, count == 1 ? "" : "es");
    else if (align)
        cli_say("wrote %s, with %" PRIu32 " processes lined up by the ends of '%s'", base, count,
                align);
    else
        cli_say("wrote %s, with %" PRIu32 " processes lined up %s", base, count, method);
}

int merge_parts(part_list *parts, const char *align, tr_sink *sink, const char *base)
{
    merge_plan plan;
    const char *method = NULL;
    tr_source *source = NULL;
    if (plan_survey(&plan, parts) == 0 && plan_line_up(&plan, &method) == 0 &&
        (!align || plan_align(&plan, align) == 0))
        source = plan_source(&plan);
    if (source)
        source->progress = cli_progress;
    int result = source ? tr_connect(source, sink) : -1;
    if (result == 0)
        tell(&plan, &source->trace, base, method, align);
    tr_source_free(source);
    plan_free(&plan);
    return result;
}
