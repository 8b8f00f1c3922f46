/* The merged trace as a source: it plays one part after another, with ids and times translated. */
#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "input.h"
#include "merge/plan.h"

typedef struct {
    tr_source source;
    merge_plan *plan;
} merged_source;

/* From the ids of a part to those of the merged trace. */
typedef struct {
    uint32_t *ids;
    size_t count, capacity;
} id_map;

typedef struct {
    tr_sink sink;
    const merge_plan *plan;
    const planned_part *planned;
    const tr_trace *from;
    tr_trace *to;
    tr_sink *out;
    id_map phases, metrics, keys;
    timing clock; /* of the current lane */
} translator;

static uint32_t unify_phase(translator *self, uint32_t id)
{
    return tr_define_phase(self->to, tr_phase(self->from, id));
}

static uint32_t unify_metric(translator *self, uint32_t id)
{
    return tr_define_metric(self->to, tr_metric(self->from, id));
}

static uint32_t unify_key(translator *self, uint32_t id)
{
    return tr_define_key(self->to, tr_key(self->from, id));
}

static int extend(translator *self, id_map *map, uint32_t count,
                  uint32_t (*unify)(translator *self, uint32_t id))
{
    if (TR_RESERVE(map->ids, map->capacity, count) < 0)
        return -1;
    for (; map->count < count; map->count++) {
        map->ids[map->count] = unify(self, (uint32_t)map->count);
        if (map->ids[map->count] == TR_NONE)
            return -1;
    }
    return 0;
}

static int unify_new_definitions(tr_sink *sink)
{
    translator *self = (translator *)sink;
    if (extend(self, &self->phases, self->from->phases.count, unify_phase) < 0 ||
        extend(self, &self->metrics, self->from->metrics.count, unify_metric) < 0)
        return -1;
    return extend(self, &self->keys, self->from->keys.count, unify_key);
}

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    translator *self = (translator *)sink;
    tr_lane_def def = *tr_lane(self->from, lane);
    if (def.process >= self->planned->process_count)
        return tr_fail(EAGAIN, "a trace was replaced while it was being merged: try again");
    const planned_process *process =
        &self->plan->processes[self->planned->first_process + def.process];
    self->clock = process->clock;
    def.process = process->merged;

    /* A live process may have gained lanes since the plan was made. */
    lane = lane < self->planned->lane_count ? self->plan->lanes[self->planned->first_lane + lane]
                                            : tr_define_lane(self->to, &def);
    return lane == TR_NONE ? -1 : self->out->begin_lane(self->out, lane);
}

static int take_events(tr_sink *sink, const tr_event *events, size_t count)
{
    translator *self = (translator *)sink;
    if (unify_new_definitions(sink) < 0)
        return -1;
    const uint32_t *const ids[] = {
        [TR_BEGIN] = self->phases.ids, [TR_RESUME] = self->phases.ids,
        [TR_END] = self->phases.ids,   [TR_ADD] = self->metrics.ids,
        [TR_SET] = self->metrics.ids,  [TR_ANNOTATION] = self->keys.ids,
    };
    tr_event batch[TR_BATCH];
    for (size_t done = 0, size; done < count; done += size) {
        size = TR_MIN(count - done, TR_BATCH);
        for (size_t i = 0; i < size; i++) {
            batch[i] = events[done + i];
            batch[i].id = ids[batch[i].kind][batch[i].id];
            batch[i].ns = timing_apply(&self->clock, batch[i].ns);
        }
        if (self->out->events(self->out, batch, size) < 0)
            return -1;
    }
    return 0;
}

static int end_lane(tr_sink *sink)
{
    const translator *self = (translator *)sink;
    return self->out->end_lane(self->out);
}

static void add_counts(tr_run *total, const tr_run *run)
{
    total->unclosed += run->unclosed;
    total->stray_ends += run->stray_ends;
    total->lost_events += run->lost_events;
    total->damaged_parts += run->damaged_parts;
    total->skipped_records += run->skipped_records;
    total->samples += run->samples;
    total->broken_stacks += run->broken_stacks;
}

static int play_part(merged_source *self, size_t index, tr_sink *out)
{
    const part *item = &self->plan->list->items[index];
    tr_source *source = part_open(item);
    if (!source)
        return -1;
    translator link = {
        .sink = {NULL, begin_lane, take_events, end_lane, unify_new_definitions, NULL},
        .plan = self->plan,
        .planned = &self->plan->parts[index],
        .from = &source->trace,
        .to = &self->source.trace,
        .out = out,
    };
    int result = tr_connect(source, &link.sink);
    add_counts(&self->source.trace.run, &source->trace.run);
    if (result == 0 && item->path)
        input_warn(item->path, &source->trace.run);
    free(link.phases.ids);
    free(link.metrics.ids);
    free(link.keys.ids);
    part_close(item, source);
    return result;
}

static int play(tr_source *source, tr_sink *out)
{
    merged_source *self = (merged_source *)source;
    const part_list *list = self->plan->list;
    for (size_t i = 0; i < list->count; i++) {
        if (source->progress)
            source->progress((double)i / (double)list->count);
        if (list->items[i].skipped)
            source->trace.run.damaged_parts++;
        else if (play_part(self, i, out) < 0)
            return -1;
    }
    return 0;
}

/* All but the counts, which are known only after playing. */
static void describe_run(tr_trace *trace, const merge_plan *plan)
{
    trace->command = plan->all.command;
    tr_run *total = &trace->run;
    *total = (tr_run){.wall_offset_ns = plan->wall_offset_ns, .complete = true};
    for (uint32_t id = 0; id < trace->processes.count; id++) {
        const tr_process_def *process = tr_process(trace, id);
        total->start_ns = id == 0 ? process->start_ns : TR_MIN(total->start_ns, process->start_ns);
        total->end_ns = TR_MAX(total->end_ns, process->end_ns);
    }
    for (size_t i = 0; i < plan->list->count; i++) {
        const tr_run *run = &plan->parts[i].run;
        /* Live only if all the unfinished are, so that a running process hides no crash. */
        if (!run->complete)
            total->live = run->live && (total->complete || total->live);
        total->complete &= run->complete;
        total->start_dropped |= run->start_dropped;
        total->sample_period_ns = TR_MAX(total->sample_period_ns, run->sample_period_ns);

        /* The least cost, so that compensation takes too much from no process. */
        if (run->pair_ps != 0 && (total->pair_ps == 0 || run->pair_ps < total->pair_ps)) {
            total->pair_ps = run->pair_ps;
            total->inner_ps = run->inner_ps;
        }
    }
}

static void destroy(tr_source *source)
{
    free(source);
}

tr_source *plan_source(merge_plan *plan)
{
    merged_source *self = tr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->source.play = play;
    self->source.destroy = destroy;
    self->plan = plan;
    if (plan_order(plan, &self->source.trace) < 0) {
        tr_source_free(&self->source);
        return NULL;
    }
    describe_run(&self->source.trace, plan);
    return &self->source;
}
