/* A sink whose events are handed on by a second thread, so that a source and a slow sink work at
 * the same time. All else is passed on by the caller, once that thread has caught up. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/os.h"
#include "stream/stream.h"

enum { TRAYS = 8, TRAY_EVENTS = 16 * TR_BATCH, WORTH_A_THREAD = 4 * TRAYS * TRAY_EVENTS };

typedef struct {
    size_t count;
    tr_event events[TRAY_EVENTS];
} tray;

typedef struct {
    tr_sink sink;
    tr_sink *next;
    size_t lane_events; /* so far */
    tray *trays;        /* not NULL once the thread runs */
    pthread_t thread;

    pthread_mutex_t lock; /* for the rest; only the caller writes `filled` */
    pthread_cond_t changed;
    size_t filled, emptied;
    bool ending;
    tr_failure failure;
} relay;

static void *hand_on(void *argument)
{
    relay *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->ending && !self->failure.code) {
        if (self->emptied == self->filled) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        tray *full = &self->trays[self->emptied % TRAYS];
        pthread_mutex_unlock(&self->lock);
        int result = self->next->events(self->next, full->events, full->count);
        full->count = 0;
        pthread_mutex_lock(&self->lock);
        if (result < 0)
            tr_failure_keep(&self->failure);
        self->emptied++;
        if (result < 0 || self->filled - self->emptied <= TRAYS / 2)
            pthread_cond_signal(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* Sends the current tray, and waits until at most `most` are on their way. */
static int send_tray(relay *self, size_t most)
{
    pthread_mutex_lock(&self->lock);
    if (!self->failure.code && self->trays[self->filled % TRAYS].count > 0)
        self->filled++;
    pthread_cond_signal(&self->changed);
    while (!self->failure.code && self->filled - self->emptied > most)
        pthread_cond_wait(&self->changed, &self->lock);
    int result = tr_failure_raise(&self->failure);
    pthread_mutex_unlock(&self->lock);
    return result;
}

static int catch_up(relay *self)
{
    return self->trays ? send_tray(self, 0) : 0;
}

/* Without a thread or the memory for it, the work is only slower. */
static bool has_thread(relay *self)
{
    if (self->trays)
        return true;
    self->trays = calloc(TRAYS, sizeof *self->trays);
    if (self->trays && tr_os_start_thread(&self->thread, hand_on, self) == 0)
        return true;
    free(self->trays);
    self->trays = NULL;
    self->lane_events = 0;
    return false;
}

/* Gives false at a note, whose text does not outlast the call. */
static bool copy_events(tr_event *to, const tr_event *from, size_t count)
{
    bool note = false;
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i];
        note |= from[i].kind == TR_NOTE;
    }
    return !note;
}

static int take_events(tr_sink *sink, const tr_event *events, size_t count)
{
    relay *self = (relay *)sink;
    self->lane_events += count;
    if (self->lane_events >= WORTH_A_THREAD && count <= TR_BATCH && has_thread(self)) {
        tray *current = &self->trays[self->filled % TRAYS];
        if (copy_events(current->events + current->count, events, count)) {
            current->count += count;
            return current->count + TR_BATCH > TRAY_EVENTS ? send_tray(self, TRAYS - 1) : 0;
        }
    }
    return catch_up(self) < 0 ? -1 : self->next->events(self->next, events, count);
}

static int start(tr_sink *sink, const tr_trace *trace)
{
    return tr_sink_start(((relay *)sink)->next, trace);
}

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    relay *self = (relay *)sink;
    self->lane_events = 0;
    return tr_sink_begin_lane(self->next, lane);
}

static int end_lane(tr_sink *sink)
{
    relay *self = (relay *)sink;
    return catch_up(self) < 0 ? -1 : tr_sink_end_lane(self->next);
}

static int finish(tr_sink *sink)
{
    return tr_sink_finish(((relay *)sink)->next);
}

static void destroy(tr_sink *sink)
{
    relay *self = (relay *)sink;
    if (self->trays) {
        pthread_mutex_lock(&self->lock);
        self->ending = true;
        pthread_cond_signal(&self->changed);
        pthread_mutex_unlock(&self->lock);
        pthread_join(self->thread, NULL);
    }
    tr_sink_free(self->next);
    free(self->trays);
    free(self);
}

tr_sink *tr_relay(tr_sink *next)
{
    relay *self = next ? tr_alloc(1, sizeof *self) : NULL;
    if (!self) {
        tr_sink_free(next);
        return NULL;
    }
    self->sink = (tr_sink){start, begin_lane, take_events, end_lane, finish, destroy};
    self->next = next;
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    return &self->sink;
}
