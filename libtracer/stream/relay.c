/* A sink whose events are handed on by a second thread, so that a source and a slow sink work at
 * the same time. All else is passed on by the caller, once that thread has caught up. */
#include <stdlib.h>

#include "base/conveyor.h"
#include "base/memory.h"
#include "stream/stream.h"

/* Half of the trays keep a sink busy for a millisecond, while the source waits for a core. */
enum { TRAYS = 32, TRAY_EVENTS = 16 * TR_BATCH };

typedef struct {
    tr_sink sink;
    tr_sink *next;
    tr_conveyor *conveyor;
    size_t count; /* on the tray that is being filled */
} relay;

static int hand_on(void *next, const void *events, size_t count)
{
    return ((tr_sink *)next)->events(next, events, count);
}

static int pass_tray(relay *self, int (*pass)(tr_conveyor *, size_t))
{
    size_t count = self->count;
    self->count = 0;
    return pass(self->conveyor, count);
}

/* Gives false at a note, whose text does not outlast the call. */
static bool copy_events(tr_event *to, const tr_event *from, size_t count)
{
    bool note = false;
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i];
        note |= from[i].kind == TR_ANNOTATION;
    }
    return !note;
}

static int take_events(tr_sink *sink, const tr_event *events, size_t count)
{
    relay *self = (relay *)sink;
    tr_event *tray = tr_conveyor_tray(self->conveyor);
    if (count > TR_BATCH || !copy_events(tray + self->count, events, count))
        return pass_tray(self, tr_conveyor_drain) < 0 ? -1 : hand_on(self->next, events, count);
    self->count += count;
    return self->count + TR_BATCH > TRAY_EVENTS ? pass_tray(self, tr_conveyor_send) : 0;
}

static int start(tr_sink *sink, const tr_trace *trace)
{
    return tr_sink_start(((relay *)sink)->next, trace);
}

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    return tr_sink_begin_lane(((relay *)sink)->next, lane);
}

static int end_lane(tr_sink *sink)
{
    relay *self = (relay *)sink;
    return pass_tray(self, tr_conveyor_drain) < 0 ? -1 : tr_sink_end_lane(self->next);
}

static int finish(tr_sink *sink)
{
    return tr_sink_finish(((relay *)sink)->next);
}

static void destroy(tr_sink *sink)
{
    relay *self = (relay *)sink;
    tr_conveyor_free(self->conveyor);
    tr_sink_free(self->next);
    free(self);
}

tr_sink *tr_relay(tr_sink *next)
{
    relay *self = next ? tr_alloc(1, sizeof *self) : NULL;
    tr_conveyor *conveyor =
        self ? tr_conveyor_new(TRAYS, TRAY_EVENTS * sizeof(tr_event), hand_on, next) : NULL;
    if (!conveyor) {
        tr_sink_free(next);
        free(self);
        return NULL;
    }
    *self = (relay){{start, begin_lane, take_events, end_lane, finish, destroy}, next, conveyor, 0};
    return &self->sink;
}
