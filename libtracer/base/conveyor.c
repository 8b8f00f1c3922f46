#include "base/conveyor.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os.h"

struct tr_conveyor {
    tr_unload *unload;
    void *context;
    char *trays;
    size_t tray_count, tray_size;
    bool running;
    pthread_t thread;

    pthread_mutex_t lock; /* for the rest; only the sender writes `sent` */
    pthread_cond_t changed;
    size_t sent, unloaded;
    bool ending;
    tr_failure failure;
    size_t used[]; /* of each tray */
};

tr_conveyor *tr_conveyor_new(size_t tray_count, size_t tray_size, tr_unload *unload, void *context)
{
    tr_conveyor *self = tr_alloc(1, sizeof *self + tray_count * sizeof *self->used);
    void *(*map)(size_t) = tray_size < TR_HUGE_PAGE ? tr_os_pages : tr_os_huge_pages;
    char *trays = self ? map(tray_count * tray_size) : NULL;
    if (!trays) {
        free(self);
        tr_fail_memory();
        return NULL;
    }
    self->unload = unload;
    self->context = context;
    self->trays = trays;
    self->tray_count = tray_count;
    self->tray_size = tray_size;
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    return self;
}

void tr_conveyor_free(tr_conveyor *self)
{
    if (!self)
        return;
    if (self->running) {
        pthread_mutex_lock(&self->lock);
        self->ending = true;
        pthread_cond_signal(&self->changed);
        pthread_mutex_unlock(&self->lock);
        pthread_join(self->thread, NULL);
    }
    tr_os_release(self->trays, self->tray_count * self->tray_size);
    free(self);
}

static void *tray_of(const tr_conveyor *self, size_t turn)
{
    return self->trays + turn % self->tray_count * self->tray_size;
}

void *tr_conveyor_tray(tr_conveyor *self)
{
    return tray_of(self, self->sent);
}

/* The sender is woken only when half of the trays are free, since each wake is a system call. */
static void *run(void *argument)
{
    tr_conveyor *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->ending) {
        if (self->unloaded == self->sent) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        size_t turn = self->unloaded;
        size_t used = self->used[turn % self->tray_count];
        pthread_mutex_unlock(&self->lock);
        int result = self->unload(self->context, tray_of(self, turn), used);
        pthread_mutex_lock(&self->lock);
        if (result < 0)
            tr_failure_keep(&self->failure);
        self->unloaded = result < 0 ? self->sent : turn + 1;
        if (self->sent - self->unloaded <= self->tray_count / 2)
            pthread_cond_signal(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

int tr_conveyor_send(tr_conveyor *self, size_t used)
{
    self->running = self->running || tr_os_start_thread(&self->thread, run, self) == 0;
    if (!self->running)
        return tr_conveyor_drain(self, used);

    pthread_mutex_lock(&self->lock);
    if (!self->failure.code)
        self->used[self->sent++ % self->tray_count] = used;
    pthread_cond_signal(&self->changed);
    while (self->sent - self->unloaded == self->tray_count)
        pthread_cond_wait(&self->changed, &self->lock);
    int result = tr_failure_raise(&self->failure);
    pthread_mutex_unlock(&self->lock);
    return result;
}

int tr_conveyor_drain(tr_conveyor *self, size_t used)
{
    pthread_mutex_lock(&self->lock);
    while (self->unloaded < self->sent)
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);

    /* The other thread is idle now, so the last tray is unloaded here. */
    if (used > 0 && !self->failure.code &&
        self->unload(self->context, tr_conveyor_tray(self), used) < 0)
        tr_failure_keep(&self->failure);
    return tr_failure_raise(&self->failure);
}
