/* The spans that are open, and how much of each its children have covered. It follows the events of
 * all lanes in one order of time. Nothing here calls malloc. */
#ifndef TR_STREAM_SPANS_H
#define TR_STREAM_SPANS_H

#include "base/bytes.h"
#include "base/units.h"
#include "stream/event.h"
#include "stream/pending.h"

typedef struct {
    tr_entry entry; /* whose scope is the process */
    uint64_t parent, since_ns;
    uint64_t covered_ns; /* while it has children: less the time now */
    uint32_t children;   /* that are open */
    uint32_t path;
    uint32_t lane; /* on which it began */
    uint8_t flags;
    uint8_t row; /* the owner's to use */
} tr_open_span;

/* Zeros are a start. */
typedef struct {
    tr_pending open;
    uint64_t now_ns; /* at which all below happens */
} tr_spans;

/* Moves on to the event's time. A journal's events each get a time of their own, so that their
 * order is still known in an archive. */
static inline void tr_spans_reach(tr_spans *spans, const tr_event *event)
{
    uint64_t least_ns = spans->now_ns + !!(event->link->flags & TR_LINK_TICKED);
    spans->now_ns = event->ns > least_ns ? event->ns : least_ns;
}

/* A live run's lanes are read one after another, so in its last moments an end may be seen without
 * its begin. That is not taken for a stray end. */
static inline bool tr_may_be_torn(const tr_run *run, uint64_t ns)
{
    return run->live && ns + TR_SECOND > run->end_ns;
}

/* NULL on failure. */
tr_open_span *tr_spans_begin(tr_spans *spans, uint32_t process, uint32_t lane,
                             const tr_event *begin);

/* The span that an end or an annotation is of, or NULL if that is not open. */
static inline tr_open_span *tr_spans_find(const tr_spans *spans, uint32_t process,
                                          const tr_event *event)
{
    tr_open_span *span = tr_pending_find(&spans->open, process, event->link->id);
    return span && (event->kind != TR_SPAN_END || event->id == span->path) ? span : NULL;
}

/* What an event of the span carries now. */
static inline tr_link tr_span_link(const tr_spans *spans, const tr_open_span *span)
{
    return (tr_link){span->entry.id, span->flags, .parent = span->parent,
                     .since_ns = span->since_ns,
                     .covered_ns = span->covered_ns + (span->children > 0 ? spans->now_ns : 0)};
}

/* Makes it as if it had begun only now. */
void tr_span_restart(const tr_spans *spans, tr_open_span *span);

void tr_spans_end(tr_spans *spans, tr_open_span *span);

/* Of one process. What is damaged sets in->failed. */
void tr_spans_pack(const tr_spans *spans, tr_packer *out);
int tr_spans_unpack(tr_spans *spans, const tr_trace *trace, tr_unpacker *in);

static inline tr_open_span *tr_oldest_span(const tr_spans *spans)
{
    return (tr_open_span *)spans->open.oldest;
}

static inline tr_open_span *tr_next_span(const tr_open_span *span)
{
    return (tr_open_span *)span->entry.newer;
}

#endif
