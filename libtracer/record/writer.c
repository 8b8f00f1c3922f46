/* The writer thread: logs full chunks, keeps the running profile, and at last writes the trace. */
#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os.h"
#include "base/units.h"
#include "record/crew.h"
#include "record/publish.h"
#include "record/thread.h"
#include "record/unrecorded.h"

/* Without a timeline, the log need only hold what came after the last checkpoint. */
enum { PROFILE_RING = 2 << 20 };

typedef struct {
    tracer_t *tracer;
    tr_log *log;
    tr_instant rate_since, rate_next; /* the rate is measured from the first, soon the second */
    bool doubting, outlived_host;
    uint64_t tick_ns, next_tick_ns, next_upkeep_ns;
    uint32_t unrecorded_crc;    /* of that part of the last checkpoint */
    tr_failure metrics_failure; /* of the last write, which does not end recording */
} writer;

/* The rate follows the system clock's slewing, over the last ten to twenty seconds. A stretch
 * that is far off has a suspend or a migration in it, and is trusted only the second time. */
static void measure_rate(writer *w)
{
    tr_header *header = w->tracer->journal.header;
    tr_instant now = tr_clock_instant(w->tracer->cycles);
    uint64_t rate = tr_rate_between(w->rate_since, now);
    uint64_t known = header->rate;
    bool settled = w->tick_ns == TR_SECOND;
    header->alive_ns = now.ns;
    if (settled && now.ns - w->rate_since.ns < TR_SECOND / 2)
        return;
    if (settled && !w->doubting && TR_MAX(rate, known) - TR_MIN(rate, known) > known / 1000) {
        w->rate_since = w->rate_next = now;
        w->doubting = true;
        return;
    }
    header->rate = rate;
    w->doubting = false;
    if (now.ns - w->rate_next.ns >= 10 * TR_SECOND) {
        w->rate_since = w->rate_next;
        w->rate_next = now;
    }
}

/* Unless `forced`, an idle process writes nothing. */
static int checkpoint(writer *w, bool forced)
{
    tracer_t *tracer = w->tracer;
    tr_packer unrecorded = {0};
    tr_packer state = {0};
    pthread_mutex_lock(&tracer->ledger_lock);
    tr_unrecorded_pack(tracer, &unrecorded);
    uint32_t crc = tr_crc(0, unrecorded.data, unrecorded.size);
    bool needed = forced || tracer->ledger.changed || crc != w->unrecorded_crc;
    if (needed)
        tr_ledger_pack(&tracer->ledger, &state);
    tracer->ledger.changed = false;
    pthread_mutex_unlock(&tracer->ledger_lock);

    tr_pack_bytes(&state, unrecorded.data, unrecorded.size);
    w->unrecorded_crc = crc;
    int result = state.failed || unrecorded.failed ? -1
                 : needed                          ? tr_log_checkpoint(w->log, &state)
                                                   : 0;
    free(unrecorded.data);
    free(state.data);
    return result;
}

static int make_room(writer *w)
{
    bool turning = !tr_log_fits(w->log);
    if (tr_log_wants_checkpoint(w->log, turning) && checkpoint(w, true) < 0)
        return -1;
    if (!turning)
        return 0;

    tr_packer opening = {0};
    pthread_mutex_lock(&w->tracer->ledger_lock);
    if (w->log->ring_size)
        tr_ledger_pack_opening(&w->tracer->ledger, &opening);
    pthread_mutex_unlock(&w->tracer->ledger_lock);
    int result = opening.failed ? -1 : tr_log_turn(w->log, &opening);
    free(opening.data);
    return result;
}

static int take_chunk(writer *w, tr_slot *slot)
{
    tracer_t *tracer = w->tracer;
    measure_rate(w);
    tr_events events = tr_slot_events(slot);
    events.rate = tracer->journal.header->rate;
    if (tracer->journal.path &&
        (tr_log_prepare(w->log, &events) < 0 || make_room(w) < 0 || tr_log_append(w->log) < 0))
        return -1;

    pthread_mutex_lock(&tracer->ledger_lock);
    int result = tr_ledger_take(&tracer->ledger, &events);
    pthread_mutex_unlock(&tracer->ledger_lock);
    if (result == 0)
        tr_pool_release(&tracer->pool);
    return result;
}

/* Brings the running profile up to now, and the metrics file with it. */
static int refresh(writer *w)
{
    tracer_t *tracer = w->tracer;
    pthread_mutex_lock(&tracer->ledger_lock);
    int result = tr_catch_up(tracer);
    w->metrics_failure.code = 0;
    if (result == 0 && *tracer->options.metrics && tr_write_metrics(tracer) < 0)
        tr_failure_keep(&w->metrics_failure);
    pthread_mutex_unlock(&tracer->ledger_lock);
    return result;
}

/* A profile of millions of phases takes seconds to save, and is saved that much less often. */
static int upkeep_if_due(writer *w)
{
    tracer_t *tracer = w->tracer;
    uint64_t start = tr_clock_ns();
    if (tracer->state == TR_FINISHED || start < w->next_upkeep_ns)
        return 0;
    uint64_t cpu_ns = tr_clock_cpu_ns();
    int result = refresh(w);
    if (result == 0 && tracer->journal.path && tracer->state == TR_RECORDING)
        result = checkpoint(w, false);
    w->next_upkeep_ns = start + 10 * (tr_clock_cpu_ns() - cpu_ns);
    return result;
}

/* Ticks come fast at first, so that the rate is good early, and then once a second. The interval
 * counts from the end of a tick, so that however slow one is, the chunks have their turn. */
static int tick(writer *w)
{
    int result = 0;
    measure_rate(w);
    w->tick_ns = TR_MIN(4 * w->tick_ns, TR_SECOND);
    if (w->tick_ns >= TR_SECOND / 4) {
        w->outlived_host = tr_os_only_threads_left(tr_crew_size());
        if (w->outlived_host)
            tr_stop(w->tracer);
        result = upkeep_if_due(w);
    }
    w->next_tick_ns = tr_clock_ns() + w->tick_ns;
    return result;
}

static void serve(writer *w)
{
    for (bool stopped = false; !stopped;) {
        tr_crew_rest();
        uint64_t now = tr_clock_ns();
        tr_slot *slot = now < w->next_tick_ns
                            ? tr_pool_next(&w->tracer->pool, w->next_tick_ns - now, &stopped)
                            : NULL;
        tr_crew_work(stopped);
        if (slot ? take_chunk(w, slot) < 0 : now >= w->next_tick_ns && tick(w) < 0)
            tr_give_up(w->tracer);
    }
}

static int publish(tracer_t *tracer)
{
    tr_run run;
    tr_publication what = {tr_journal_fd(&tracer->journal), tracer->journal.path, tracer->base,
                           tracer->options.outputs, .complete = true};
    return what.fd < 0 || tr_publish(&what, &run) < 0 ? -1 : tr_journal_remove(&tracer->journal);
}

/* Once the tracer has stopped, only this thread writes its failure. */
static void conclude(writer *w)
{
    tracer_t *tracer = w->tracer;
    measure_rate(w);
    if (refresh(w) < 0)
        tr_failure_keep(&tracer->failure);

    pthread_mutex_lock(&tracer->ledger_lock);
    tracer->ledger.settled = true; /* a snapshot no longer looks into the journal */
    pthread_mutex_unlock(&tracer->ledger_lock);

    if (tracer->journal.path && (tr_failure_raise(&tracer->failure) < 0 || publish(tracer) < 0)) {
        tr_fail(errno, "%s; `tracer recover -o BASE %s` saves what was recorded", tr_error(),
                tracer->journal.path);
        tracer->failure.code = 0;
        tr_failure_keep(&tracer->failure);
    }
    tr_journal_detach(&tracer->journal);

    if (tr_failure_raise(&w->metrics_failure) < 0)
        tr_failure_keep(&tracer->failure);
}

static void *run(void *argument)
{
    tracer_t *tracer = argument;
    const tr_options *options = &tracer->options;
    tracer->log.journal = &tracer->journal;
    tracer->log.ring_size = options->outputs & TR_OUTPUT_TIMELINE ? options->keep : PROFILE_RING;
    writer w = {
        .tracer = tracer,
        .log = &tracer->log,
        .rate_since = tracer->started,
        .rate_next = tracer->started,
        .tick_ns = TR_SECOND / 4000,
    };
    tr_os_name_this_thread("libtracer");
    serve(&w);
    conclude(&w);
    tr_log_free(w.log);
    tr_crew_leave(true);
    tracer->done = true;
    if (w.outlived_host)
        tr_self.busy = 0; /* the last thread to end runs the program's exit handlers */
    return NULL;
}

int tr_writer_start(tracer_t *tracer)
{
    tr_crew_join();
    tracer->done = false;
    if (tr_os_start_thread(&tracer->writer, run, tracer) < 0) {
        tr_crew_leave(false);
        tracer->done = true;
        return -1;
    }
    tracer->joinable = true;
    return 0;
}
