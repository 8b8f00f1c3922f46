/* What the handles of tracer.h are.
 *
 * Locks are taken in this order: the registry, gc_lock, ledger_lock, lock, the pool, the journal.
 * A recorder that waits for a chunk holds neither ledger_lock nor lock, which the writer needs.
 * The writer calls malloc under no lock but ledger_lock, since a recorder may be inside malloc. */
#ifndef TR_RECORD_STATE_H
#define TR_RECORD_STATE_H

#include "base/clock.h"
#include "base/error.h"
#include "base/hints.h"
#include "base/options.h"
#include "journal/definitions.h"
#include "journal/log.h"
#include "profile/summary.h"
#include "record/ledger.h"
#include "tracer.h"

#define TR_LOAD(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define TR_STORE(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)

/* A phase, a counter or a gauge. */
typedef struct {
    tracer_t *tracer;
    uint32_t tag;   /* the id, placed as in an event's word */
    uint32_t frame; /* of a phase: the tag, plus TR_UNRECORDED if it is skipped */
} tr_handle;

struct tracer_phase {
    tr_handle handle;
};

struct tracer_counter {
    tr_handle handle;
};

struct tracer_gauge {
    tr_handle handle;
};

/* An OTF2 location. It keeps its chunk from one track to the next. */
typedef struct tr_lane_state {
    uint32_t id;
    uint32_t tenants; /* how many tracks have had it */
    uint32_t renames;
    tr_slot *slot;
    struct tr_lane_state *next_free;
} tr_lane_state;

/* A frame of a track's stack is its phase's tag, plus this if the begin was not recorded. */
enum { TR_UNRECORDED = 1, TR_FIRST_FRAMES = 64, TR_SHORT_NAME = 64, TR_KEYS_KNOWN = 4 };
#define TR_BOTTOM_FRAME UINT32_MAX

/* The first cache line is all that a begin or an end needs. Only the thread that uses the track
 * writes it; the writer thread looks at the stack, under the tracer's lock. */
struct tracer_track {
    alignas(64) tracer_t *tracer;
    tr_chunk *chunk;
    union {
        struct {
            uint32_t used; /* words of the chunk */
            _Atomic uint32_t depth;
        };
        _Atomic uint64_t
            used_and_depth; /* one store, so that a handler's longjmp cannot part them */
    };
    uint64_t anchor_ticks;
    uint32_t horizon;         /* the ticks for which the anchor serves; 0 if there is none */
    uint32_t epoch;           /* the tracer's, when the anchor was written */
    _Atomic uint32_t *frames; /* frames[0] is TR_BOTTOM_FRAME, and frames[depth] the innermost */
    uint32_t frame_room;
    uint32_t fast_room; /* as `room`, or 0 if every event must go slowly */

    tr_lane_state *lane; /* taken at the first event */
    uint32_t room;       /* of the chunk, in words */
    tr_lane_kind kind;
    bool open, named;
    bool timed;     /* each begin and end also reads the CPU time */
    bool inherited; /* its phases began before a fork, and are not yet in this process's trace */
    uint64_t owner; /* the thread whose own track it is, or 0 */
    tracer_track_t *current; /* of an own track: the one that its thread has switched to */
    uint64_t cpu_ns;         /* the thread's CPU time at its last begin or end */
    char *name;
    size_t name_room;
    uint32_t keys[TR_KEYS_KNOWN]; /* the last annotation keys, each plus one */
    tracer_track_t *older, *next_free;
    char short_name[TR_SHORT_NAME];
    _Atomic uint32_t first_frames[TR_FIRST_FRAMES];
};

typedef enum {
    TR_RECORDING,
    TR_FORKED,   /* in a child process, which has no journal until its first event */
    TR_FAILED,   /* events are counted as lost */
    TR_FINISHED, /* events are ignored */
} tr_state;

struct tracer {
    /* Recorders read these at every event, and hardly anything writes them. */
    alignas(64) tr_header *_Atomic header; /* the journal's, or else `spare_header` */
    _Atomic uint32_t epoch;                /* changes when every track must write a new anchor */
    _Atomic tr_state state;
    uint64_t serial; /* unlike the address, never used again */
    uint32_t horizon;
    _Atomic uint32_t gc_counter; /* its id, from the first pause on */
    uint32_t cpu_counter;
    bool cycles;

    /* Set when the tracer opens, and again in a forked child. */
    alignas(64) tr_options options;
    const char *_Atomic base;   /* in the options' arena, as is the next */
    const char *unique_pattern; /* TRACER_BASE made absolute, if it has %u */
    const char *first_base;     /* that of the process which opened the tracer */
    tr_header *spare_header;
    tr_instant started;
    uint32_t pair_ps, inner_ps;

    pthread_mutex_t lock; /* for this group */
    tr_trace trace;
    tr_definition_writer definitions;
    tr_table phases, metrics; /* of tr_handle, by id */
    tracer_track_t *newest_track, *free_tracks;
    tr_lane_state *free_lanes;
    tr_failure failure;

    pthread_mutex_t gc_lock;
    tracer_track_t *gc_track;

    pthread_mutex_t ledger_lock;
    tr_ledger ledger;

    tr_journal journal;
    tr_pool pool;
    tr_log log; /* the writer's alone, but a forked child must free it */
    pthread_t writer;
    atomic_bool joinable; /* there is a writer, and no thread has set out to join it */
    atomic_bool done;     /* there is no writer, or it has done its last */
    atomic_bool told;     /* a caller has been given the outcome */

    /* Under the registry's lock. */
    tracer_t *next;
    bool was_default, closed;
};

/* ---- tracer.c ---- */

/* As tracer_open, under the registry's lock. With `yielding`, a base in use becomes BASE.PID. */
tracer_t *tr_open(const char *base, const char *options, bool yielding);

/* ---- base.c ---- */

/* Takes the base that `name` means, or that TRACER_BASE does if it is NULL or empty. */
int tr_choose_base(tracer_t *tracer, const char *name);

/* Moves to a base that only this process has: BASE.PID, or a fresh %u. */
int tr_take_own_base(tracer_t *tracer);

/* ---- recording.c ---- */

/* Makes the journal and starts the writer. No other thread may use the tracer's locked part. */
int tr_start(tracer_t *tracer);

/* Ends recording, after which the writer writes the trace. The caller holds a guard. */
void tr_stop(tracer_t *tracer);

/* Frees what tr_start made, once no thread can be using it. The second leaves the running profile
 * and the log's buffers, and so never calls free. */
void tr_release(tracer_t *tracer);
void tr_release_journal(tracer_t *tracer);

/* Whether events are being recorded. In a forked child, this starts the recording. */
bool tr_is_recording(tracer_t *tracer);

/* Keeps the calling thread's last failure for tracer_finish, and ends recording. */
void tr_give_up(tracer_t *tracer);

void tr_count_lost(tracer_t *tracer);

/* ---- define.c: the caller holds a guard, but not the lock ---- */

tracer_phase_t *tr_phase_handle(tracer_t *tracer, const tr_phase_def *phase);
tr_handle *tr_metric_handle(tracer_t *tracer, const tr_metric_def *metric);
uint32_t tr_key_id(tracer_t *tracer, const char *key);

/* Puts new definitions in the journal, if there is one. The caller holds the lock. */
int tr_store_definitions(tracer_t *tracer);

/* ---- writer.c ---- */

int tr_writer_start(tracer_t *tracer);

/* ---- running.c: the caller holds ledger_lock, but not the lock ---- */

/* When the run finished, or else now. This one needs no lock. */
uint64_t tr_end_so_far(const tr_header *header);

/* Folds all that has been recorded into the running profile. */
int tr_catch_up(tracer_t *tracer);
tr_summary *tr_summarize_now(tracer_t *tracer);

/* Replaces the file of the option `metrics`. */
int tr_write_metrics(tracer_t *tracer);

/* ---- calibrate.c ---- */

/* Sets pair_ps, inner_ps and horizon, and a first rate in the spare header. */
int tr_calibrate(tracer_t *tracer);

/* Nanoseconds a tick, times 2^32. */
uint64_t tr_rate_between(tr_instant from, tr_instant to);

#endif
