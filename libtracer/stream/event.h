/* Events, and the one table that says what each kind names and carries. */
#ifndef TR_STREAM_EVENT_H
#define TR_STREAM_EVENT_H

#include "stream/trace.h"

/* Files store these numbers, so a new kind goes last. A switch over them has no default, so that
 * the compiler lists the places that a new kind must be taught to. */
typedef enum {
    TR_BEGIN,
    TR_RESUME,     /* begins a further slice, which is not a call */
    TR_END,        /* of the innermost open slice */
    TR_ADD,        /* what a counter gained */
    TR_SET,        /* a gauge's value */
    TR_ANNOTATION, /* of the innermost open slice */
    TR_GC,         /* the collector's pauses since the lane's last event, on whichever thread */
    TR_UNCLOSED,   /* the end that follows is a repair, which the program did not ask for */
    TR_STRAY_END,  /* an end was dropped here, since its phase was not open */
    TR_CLIPPED,    /* the innermost open slice reaches past this edge of a cut in time */
    TR_STOPPED,    /* an unfinished run stopped here, inside all the slices that are open */
} tr_event_kind;

enum { TR_EVENT_KINDS = TR_STOPPED + 1 };

typedef struct {
    uint64_t ns;
    tr_event_kind kind;
    uint32_t id;
    union {
        int64_t amount;
        double value;
        const char *text; /* valid UTF-8, which lasts as long as the event's batch */
    };
} tr_event;

/* Batches of about this many events stay in the first-level cache. */
enum { TR_BATCH = 512 };

typedef enum { TR_PHASE_ID, TR_METRIC_ID, TR_KEY_ID } tr_id_space;
enum { TR_ID_SPACES = TR_KEY_ID + 1 };

typedef enum { TR_NO_PAYLOAD, TR_AMOUNT, TR_VALUE, TR_TEXT } tr_payload;

typedef struct {
    const char *name;
    tr_id_space id;
    tr_payload payload;
    tr_metric_kind metric; /* where the id is a metric's */
} tr_kind_def;

extern const tr_kind_def tr_event_kinds[TR_EVENT_KINDS];

/* An edge is a begin, a resume or an end. Nearly every event is one. */
static inline bool tr_is_edge(tr_event_kind kind)
{
    return kind <= TR_END;
}

/* A mark says something about a phase at one moment, and carries nothing else. */
static inline bool tr_is_mark(tr_event_kind kind)
{
    return !tr_is_edge(kind) && tr_event_kinds[kind].id == TR_PHASE_ID &&
           tr_event_kinds[kind].payload == TR_NO_PAYLOAD;
}

/* How many definitions the trace has in that space. */
uint32_t tr_id_count(const tr_trace *trace, tr_id_space space);

/* Whether the trace has a definition for an event of that kind to name. */
bool tr_is_defined(const tr_trace *trace, tr_event_kind kind, uint32_t id);

/* The kind of event that a kind of metric has. */
tr_event_kind tr_metric_event(tr_metric_kind kind);

#endif
