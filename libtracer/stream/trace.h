/* All that is known of a trace but its events: the definitions, and how the run went.
 *
 * Ids count from 0 without gaps. A definition never moves, and its strings are valid UTF-8 and
 * never NULL. One thread may define while others read what was defined earlier. */
#ifndef TR_STREAM_TRACE_H
#define TR_STREAM_TRACE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum { TR_MAX_IDS = 1 << 28, TR_MAX_NAME = 1 << 20 };

typedef struct {
    const char *name, *group, *file;
    uint32_t line;
    bool sampled;      /* a frame that the sampler saw; never equal to a recorded phase */
    bool collector;    /* a sampled frame that belongs to a garbage collector */
    uint32_t group_id; /* filled in by tr_define_phase; "" is a group too */
} tr_phase_def;

typedef enum { TR_COUNTER, TR_GAUGE } tr_metric_kind;

typedef struct {
    const char *name, *unit;
    tr_metric_kind kind;
} tr_metric_def;

/* The counter by which a lane learns of the collector's pauses, on whichever thread they were. */
#define TR_GC_COUNTER "tracer:gc_ns"
#define TR_GC_METRIC ((tr_metric_def){TR_GC_COUNTER, "ns", TR_COUNTER})

typedef struct {
    const char *command, *host;
    const char *boot; /* processes of one boot share the monotonic clock; "" if unknown */
    const char *name; /* what viewers call it; "" leaves that to tr_process_name */
    uint32_t pid;
    int32_t rank; /* under MPI or Slurm, else -1 */
    uint64_t start_ns, end_ns;
} tr_process_def;

typedef enum {
    TR_LANE_THREAD,  /* the phases of a thread, or of tracks that followed one another */
    TR_LANE_GC,      /* a process's collector pauses; the outermost ones add up to its GC time */
    TR_LANE_SAMPLES, /* sampled stacks as begins and ends; a sample lasts sample_period_ns */
    TR_LANE_KINDS
} tr_lane_kind;

typedef struct {
    const char *name;
    tr_lane_kind kind;
    uint32_t process;
    uint32_t thread_id; /* the kernel's, of the first thread on the lane; 0 if none */
} tr_lane_def;

/* A source knows the times and flags when it opens. The counts are final once it has played. */
typedef struct {
    uint64_t start_ns, end_ns;
    int64_t wall_offset_ns; /* plus a time, gives nanoseconds since 1970; 0 if unknown */
    bool complete;          /* false for a run that is live or did not finish */
    bool live;              /* it was still going, so what was open is not counted as unclosed */
    bool start_dropped;     /* the flight recorder let the oldest events go */
    uint64_t unclosed, stray_ends, lost_events;
    uint64_t damaged_parts;   /* pieces of the input that could not be read */
    uint64_t skipped_records; /* records of a foreign trace that have no event here */
    uint32_t pair_ps;  /* picoseconds that a begin and its end add to the phase around them */
    uint32_t inner_ps; /* the part of that which falls inside the phase itself */
    uint64_t sample_period_ns, samples, broken_stacks;
} tr_run;

/* Zeros are an empty trace. */
typedef struct {
    tr_run run;
    const char *command; /* that started all the processes, or NULL; see tr_trace_command */
    tr_table phases, groups, metrics, keys, processes, lanes;
    tr_index phase_index, group_index, metric_index, key_index;
    tr_arena arena;
} tr_trace;

void tr_trace_free(tr_trace *trace);

/* Each copies its strings, taking NULL for "", and returns the id, or TR_NONE on failure.
 * The first three give the earlier id for an equal definition. */
uint32_t tr_define_phase(tr_trace *trace, const tr_phase_def *phase);
uint32_t tr_define_metric(tr_trace *trace, const tr_metric_def *metric);
uint32_t tr_define_key(tr_trace *trace, const char *key); /* of annotations */
uint32_t tr_define_process(tr_trace *trace, const tr_process_def *process);
uint32_t tr_define_lane(tr_trace *trace, const tr_lane_def *lane);

/* The id of an equal phase, or TR_NONE. Its strings must not be NULL. */
uint32_t tr_find_phase(const tr_trace *trace, const tr_phase_def *phase);

/* Its name, else "MPI Rank N", else its program's file name. The caller frees it. */
char *tr_process_name(const tr_process_def *process);

static inline const tr_phase_def *tr_phase(const tr_trace *trace, uint32_t id)
{
    return tr_table_row(&trace->phases, id, sizeof(tr_phase_def));
}

static inline const char *tr_group(const tr_trace *trace, uint32_t id)
{
    return *(const char **)tr_table_row(&trace->groups, id, sizeof(const char *));
}

static inline const tr_metric_def *tr_metric(const tr_trace *trace, uint32_t id)
{
    return tr_table_row(&trace->metrics, id, sizeof(tr_metric_def));
}

static inline const char *tr_key(const tr_trace *trace, uint32_t id)
{
    return *(const char **)tr_table_row(&trace->keys, id, sizeof(const char *));
}

static inline tr_process_def *tr_process(const tr_trace *trace, uint32_t id)
{
    return tr_table_row(&trace->processes, id, sizeof(tr_process_def));
}

/* What was run: unless the trace says otherwise, the command of its first process. */
static inline const char *tr_trace_command(const tr_trace *trace)
{
    if (trace->command)
        return trace->command;
    return trace->processes.count > 0 ? tr_process(trace, 0)->command : "";
}

static inline tr_lane_def *tr_lane(const tr_trace *trace, uint32_t id)
{
    return tr_table_row(&trace->lanes, id, sizeof(tr_lane_def));
}

/* A lane may be renamed while another thread reads it. The two orders keep the text whole. */
static inline const char *tr_lane_name(const tr_lane_def *lane)
{
    return __atomic_load_n(&lane->name, __ATOMIC_ACQUIRE);
}

static inline void tr_lane_set_name(tr_lane_def *lane, const char *name)
{
    __atomic_store_n(&lane->name, name, __ATOMIC_RELEASE);
}

#endif
