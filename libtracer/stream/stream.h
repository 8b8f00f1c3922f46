/* The event stream: what every source yields and every sink takes.
 *
 * A sink sees `start`, then each lane that has events, once and whole, then `finish`. A lane's
 * events are well nested, in non-decreasing time, and use only ids that are defined by then.
 * Definitions may be added until `finish`. Whatever fails returns -1, which ends the stream. */
#ifndef TR_STREAM_STREAM_H
#define TR_STREAM_STREAM_H

#include <stddef.h>
#include <stdint.h>

#include "stream/trace.h"

typedef enum {
    TR_BEGIN,      /* id: a phase */
    TR_RESUME,     /* id: a phase; begins a further slice, which is not a call */
    TR_END,        /* id: the innermost open phase */
    TR_ADD,        /* id: a counter; `amount` is what it gained */
    TR_SET,        /* id: a gauge, with `value` */
    TR_ANNOTATION, /* id: a key, with `text`: valid UTF-8 that lasts as long as the batch */
} tr_event_kind;

typedef struct {
    uint64_t ns;
    uint32_t kind; /* a tr_event_kind */
    uint32_t id;
    union {
        int64_t amount;
        double value;
        const char *text;
    };
} tr_event;

/* Batches of about this many events stay in the first-level cache. */
enum { TR_BATCH = 512 };

/* The first member of each sink. All but `events` may be NULL. */
typedef struct tr_sink tr_sink;
struct tr_sink {
    int (*start)(tr_sink *sink, const tr_trace *trace); /* `trace` lasts through `finish` */
    int (*begin_lane)(tr_sink *sink, uint32_t lane);
    int (*events)(tr_sink *sink, const tr_event *events, size_t count);
    int (*end_lane)(tr_sink *sink);
    int (*finish)(tr_sink *sink);
    void (*destroy)(tr_sink *sink); /* before `finish`, this also removes what was half written */
};

/* The first member of each source. */
typedef struct tr_source tr_source;
struct tr_source {
    tr_trace trace;

    /* Calls begin_lane, events and end_lane of `out`, which are never NULL. Ids must be defined
     * and texts valid; order and nesting may be wrong, since tr_connect repairs them. */
    int (*play)(tr_source *source, tr_sink *out);
    void (*destroy)(tr_source *source); /* frees the source, but for `trace` */

    /* tr_connect keeps only this stretch of time. A 0 leaves that side open. */
    uint64_t from_ns, until_ns;

    /* If set, `play` calls it now and then with the share that is done, 0..1. */
    void (*progress)(double done);
};

/* Plays a source, once, into a sink. What a lane leaves open is closed when its process ends. */
int tr_connect(tr_source *source, tr_sink *sink);

/* These take NULL, and keep errno. */
void tr_source_free(tr_source *source);
void tr_sink_free(tr_sink *sink);

/* A sink that feeds both of two, and owns them even if it fails. */
tr_sink *tr_tee(tr_sink *first, tr_sink *second);

/* A sink that feeds `next` from a second thread where a lane is long, and owns it likewise. */
tr_sink *tr_relay(tr_sink *next);

/* For sinks that feed others: these call the member if there is one. */
int tr_sink_start(tr_sink *sink, const tr_trace *trace);
int tr_sink_begin_lane(tr_sink *sink, uint32_t lane);
int tr_sink_end_lane(tr_sink *sink);
int tr_sink_finish(tr_sink *sink);

#endif
