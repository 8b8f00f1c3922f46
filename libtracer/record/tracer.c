/* Opening, finishing and closing a tracer. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/os.h"
#include "base/substring.h"
#include "record/registry.h"
#include "record/thread.h"
#include "record/track.h"

static tracer_t *new_tracer(void)
{
    static _Atomic uint64_t serials;
    tracer_t *tracer = aligned_alloc(alignof(tracer_t), sizeof *tracer);
    if (!tracer) {
        tr_fail_memory();
        return NULL;
    }
    memset(tracer, 0, sizeof *tracer);
    tracer->serial = ++serials;
    tracer->options = tr_options_default();
    tracer->done = true;
    tracer->lock = tracer->gc_lock = tracer->ledger_lock =
        (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    tr_release(tracer);
    return tracer;
}

static void free_tracer(tracer_t *tracer)
{
    int saved = errno;
    tr_release(tracer);
    tr_tracks_free(tracer);
    tr_trace_free(&tracer->trace);
    tr_options_free(&tracer->options);
    free(tracer);
    errno = saved;
}

static int configure(tracer_t *tracer, const char *base, const char *options)
{
    if (tr_options_parse(&tracer->options, options, NULL) < 0 ||
        tr_options_parse(&tracer->options, tr_os_getenv("TRACER_OPTIONS"), "TRACER_OPTIONS") < 0 ||
        tr_choose_base(tracer, base) < 0)
        return -1;
    tracer->cycles = !tracer->options.monotonic && tr_os_trusts_cycles();
    tracer->options.monotonic = !tracer->cycles;
    if (tracer->options.cpu_time) {
        tracer->cpu_counter =
            tr_define_metric(&tracer->trace, &(tr_metric_def){"cpu_ns", "ns", TR_COUNTER});
        if (tracer->cpu_counter == TR_NONE)
            return -1;
    }

    tracer->header = tracer->spare_header = tr_arena_alloc(&tracer->trace.arena, sizeof(tr_header));
    if (!tracer->spare_header)
        return -1;
    tracer->started = tr_clock_instant(tracer->cycles);
    if (tr_calibrate(tracer) < 0)
        return -1;
    tracer->spare_header->paused = tracer->options.paused;
    return 0;
}

tracer_t *tr_open(const char *base, const char *options, bool yielding)
{
    tracer_t *tracer = tr_registry_prepare() < 0 ? NULL : new_tracer();
    if (!tracer)
        return NULL;
    int result = configure(tracer, base, options);
    if (result == 0) {
        result = tr_start(tracer);
        if (result < 0 && errno == EBUSY && yielding && tr_take_own_base(tracer) == 0)
            result = tr_start(tracer);
    }
    if (result < 0) {
        free_tracer(tracer);
        return NULL;
    }
    tr_registry_add(tracer);
    return tracer;
}

tracer_t *tracer_open(const char *base, const char *options)
{
    tr_guard guard = tr_guard_begin();
    tr_registry_lock(); /* so that no child is forked with a journal that it does not know of */
    tracer_t *tracer = tr_open(base, options, false);
    tr_registry_unlock();
    tr_guard_end(&guard);
    return tracer;
}

/* Signals are not held off here, since writing a trace may take long. So this holds no lock, and a
 * handler may call it again. */
static void await_writer(tracer_t *tracer)
{
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    if (atomic_exchange(&tracer->joinable, false) && !pthread_equal(tracer->writer, pthread_self()))
        pthread_join(tracer->writer, NULL);
    while (!tracer->done)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    pthread_setcancelstate(cancellation, NULL);
}

int tracer_finish(tracer_t *tracer)
{
    if (!tracer)
        return 0;
    tr_guard guard = tr_guard_begin();
    tracer_track_t *own = tracer->state == TR_RECORDING ? tr_own_track(tracer, false) : NULL;
    if (own)
        tr_track_follow_name(own);
    tr_stop(tracer);
    tr_guard_end_quietly(&guard);

    await_writer(tracer);
    tracer->told = true;
    return tr_failure_raise(&tracer->failure);
}

int tracer_close(tracer_t *tracer)
{
    if (!tracer)
        return 0;
    int result = tracer_finish(tracer);

    tr_guard guard = tr_guard_begin();
    tr_registry_lock();
    bool was_open = !tracer->closed;
    tracer->closed = true;
    tr_default_forget(tracer);
    bool unused = was_open && tr_registry_remove(tracer);
    pthread_mutex_lock(&tracer->ledger_lock);
    tr_ledger_free(&tracer->ledger); /* even if the handles stay */
    pthread_mutex_unlock(&tracer->ledger_lock);
    tr_registry_unlock();
    if (unused)
        free_tracer(tracer);
    tr_guard_end_quietly(&guard);
    return result;
}

const char *tracer_error(void)
{
    return tr_error();
}

const char *tracer_version(void)
{
    return PACKAGE_VERSION;
}

const char *tracer_option(tracer_t *tracer, const char *key)
{
    if (!tracer)
        return NULL;
    tr_substring name = tr_substring_trim(tr_substring_of(key ? key : ""));
    if (tr_substring_is(name, "base"))
        return tracer->base;
    if (tr_substring_is(name, "paused"))
        return tracer->header->paused ? "on" : "off";
    return tr_options_get(&tracer->options, key ? key : "");
}

static void set_paused(tracer_t *tracer, bool paused)
{
    if (!tracer)
        return;
    tr_guard guard = tr_guard_begin();
    pthread_mutex_lock(&tracer->lock);
    if (tracer->state != TR_FINISHED)
        tracer->header->paused = paused;
    pthread_mutex_unlock(&tracer->lock);
    tr_guard_end_quietly(&guard);
}

void tracer_pause(tracer_t *tracer)
{
    set_paused(tracer, true);
}

void tracer_resume(tracer_t *tracer)
{
    set_paused(tracer, false);
}
