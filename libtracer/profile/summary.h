/* A profile at one moment, as plain rows that own their memory. */
#ifndef TR_PROFILE_SUMMARY_H
#define TR_PROFILE_SUMMARY_H

#include <stdio.h>

#include "profile/profile.h"

/* What the counter summary->metrics[metric] gained. */
typedef struct {
    uint32_t metric;
    int64_t amount;
} tr_amount;

/* The total, the GC time and the amounts include what ran inside, but count recursion once. */
typedef struct {
    uint64_t calls, slices, total_ns, self_ns, gc_ns;
    const tr_amount *amounts;
    size_t amount_count;
} tr_figures;

/* A phase, a group or a thread. Rows of different kinds of lane are never added up. */
typedef struct {
    const char *name, *group, *file;
    uint32_t line;
    tr_lane_kind kind;
    tr_figures figures;
    uint64_t child_slices, inner_slices; /* begun directly inside, and anywhere inside */
    uint64_t min_ns, median_ns, p99_ns, max_ns;
} tr_row;

/* A call path. Node 0 is the root, and a parent comes before its children. */
typedef struct {
    uint32_t parent;
    uint32_t phase; /* an index into summary->phases; TR_NONE for the root */
    tr_figures figures;
} tr_node;

/* A counter with its sum, or a gauge with its last value. TR_GC_COUNTER is not among them. */
typedef struct {
    const char *name, *unit;
    tr_metric_kind kind;
    int64_t sum;
    double value;
} tr_reading;

typedef struct {
    tr_run run;
    tr_process_def process; /* the first */
    size_t process_count;
    uint64_t gc_ns;
    tr_row *phases, *groups, *threads;
    size_t phase_count, group_count, thread_count;
    tr_node *nodes;
    size_t node_count;
    tr_reading *metrics;
    size_t metric_count;
    tr_arena arena;
} tr_summary;

/* Open phases count up to the trace's run.end_ns. The profile is left as it was. */
tr_summary *tr_summarize(const tr_profile *profile);
void tr_summary_free(tr_summary *summary);

/* Plays a source into a profile with no cap on its paths. */
tr_summary *tr_summarize_source(tr_source *source);

/* Writes BASE.profile.json. Checking and removing are as for the other outputs: what is not a
 * profile is never touched. */
int tr_summary_save(const tr_summary *summary, const char *base);
int tr_summary_check(const char *base);
int tr_summary_remove(const char *base);

/* What a monitor is told beside the summary. */
typedef struct {
    bool up, paused;
    double gc_overhead; /* of the last minute */
} tr_health;

void tr_summary_prometheus(FILE *out, const tr_summary *summary, const tr_health *health);

#endif
