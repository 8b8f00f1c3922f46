/* Snapshots of the call graph. */
#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "record/thread.h"

/* The nodes point into the summary, and lie in its arena. */
struct tracer_snapshot {
    tr_summary *summary;
    tracer_node_t *nodes;
};

static int copy_counters(tr_summary *summary, const tr_figures *figures, tracer_node_t *node)
{
    tracer_amount_t *counters =
        tr_arena_alloc(&summary->arena, figures->amount_count * sizeof *counters);
    if (!counters)
        return -1;
    for (size_t i = 0; i < figures->amount_count; i++) {
        const tr_reading *metric = &summary->metrics[figures->amounts[i].metric];
        counters[i] = (tracer_amount_t){metric->name, metric->unit, figures->amounts[i].amount};
    }
    node->counters = counters;
    node->counter_count = figures->amount_count;
    return 0;
}

static tracer_node_t node_of(const tr_trace *trace, const tr_summary *summary, const tr_node *from)
{
    static const tr_row root = {.name = "", .group = "", .file = ""};
    const tr_row *row = from->phase == TR_NONE ? &root : &summary->phases[from->phase];
    tr_phase_def def = {
        .name = row->name, .group = row->group, .file = row->file, .line = row->line};
    return (tracer_node_t){
        .parent = row == &root ? 0 : from->parent,
        .phase = row == &root ? 0 : (size_t)TR_MIN(tr_find_phase(trace, &def), TR_MAX_IDS) + 1,
        .name = row->name,
        .group = row->group,
        .file = row->file,
        .line = row->line,
        .calls = from->figures.calls,
        .total_ns = from->figures.total_ns,
        .self_ns = from->figures.self_ns,
        .gc_ns = from->figures.gc_ns,
    };
}

static tracer_snapshot_t *snapshot_of(tracer_t *tracer, tr_summary *summary)
{
    tracer_snapshot_t *snapshot = tr_alloc(1, sizeof *snapshot);
    tracer_node_t *nodes = tr_arena_alloc(&summary->arena, summary->node_count * sizeof *nodes);
    int result = snapshot && nodes ? 0 : -1;
    pthread_mutex_lock(&tracer->lock);
    for (size_t i = 0; result == 0 && i < summary->node_count; i++) {
        nodes[i] = node_of(&tracer->trace, summary, &summary->nodes[i]);
        result = copy_counters(summary, &summary->nodes[i].figures, &nodes[i]);
    }
    pthread_mutex_unlock(&tracer->lock);
    if (result == 0) {
        *snapshot = (tracer_snapshot_t){summary, nodes};
        return snapshot;
    }
    free(snapshot);
    tr_summary_free(summary);
    return NULL;
}

tracer_snapshot_t *tracer_snapshot_take(tracer_t *tracer)
{
    if (!tracer)
        return NULL;
    tr_guard guard = tr_guard_begin();
    tr_summary *summary = NULL;
    tr_is_recording(tracer);
    pthread_mutex_lock(&tracer->ledger_lock);
    /* A child that finished with no event has no journal, and its parent's profile. */
    if (!tracer->ledger.profile || !tracer->journal.header)
        tr_fail(EINVAL, "the tracer is closed; take the snapshot before that");
    else if (tr_catch_up(tracer) < 0)
        tr_give_up(tracer); /* the running profile has lost events */
    else
        summary = tr_summarize_now(tracer);
    pthread_mutex_unlock(&tracer->ledger_lock);
    tracer_snapshot_t *snapshot = summary ? snapshot_of(tracer, summary) : NULL;
    tr_guard_end(&guard);
    return snapshot;
}

size_t tracer_snapshot_size(const tracer_snapshot_t *snapshot)
{
    return snapshot ? snapshot->summary->node_count : 0;
}

const tracer_node_t *tracer_snapshot_node(const tracer_snapshot_t *snapshot, size_t index)
{
    return index < tracer_snapshot_size(snapshot) ? &snapshot->nodes[index] : NULL;
}

void tracer_snapshot_free(tracer_snapshot_t *snapshot)
{
    if (snapshot)
        tr_summary_free(snapshot->summary);
    free(snapshot);
}
