/* One process's recording: its journal, pool, running profile and writer, from start to stop. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os.h"
#include "base/placeholders.h"
#include "journal/claim.h"
#include "journal/journal.h"
#include "record/publish.h"
#include "record/thread.h"

enum { LEAST_BACKLOG = 512 << 10, MOST_BACKLOG = 4 << 20 };

static int describe(const tracer_t *tracer, tr_identity *identity)
{
    const tr_options *options = &tracer->options;
    identity->start_ns = tracer->started.ns;
    identity->wall_offset_ns = tr_clock_wall_offset();
    identity->outputs = options->outputs;
    identity->ring = options->keep || !(options->outputs & TR_OUTPUT_TIMELINE);
    identity->pid = (uint32_t)getpid();
    identity->rank = tr_job_rank();
    identity->pair_ps = tracer->pair_ps;
    identity->inner_ps = tracer->inner_ps;
    snprintf(identity->host, sizeof identity->host, "%s", tr_os_host().text);
    snprintf(identity->boot, sizeof identity->boot, "%s", tr_os_boot().text);
    tr_os_command(identity->command, sizeof identity->command);
    if (strlen(tracer->base) >= sizeof identity->base)
        return tr_fail(ENAMETOOLONG, "the base %.200s... is too long; choose a shorter one",
                       tracer->base);
    snprintf(identity->base, sizeof identity->base, "%s", *options->journal ? tracer->base : "");
    return 0;
}

static int create_journal(tracer_t *tracer)
{
    const tr_options *options = &tracer->options;
    char *path = NULL;
    tr_identity *identity = &tracer->spare_header->identity; /* a host's stack may be small */
    memset(identity, 0, sizeof *identity);
    if (describe(tracer, identity) < 0)
        return -1;
    if (options->outputs && (tr_outputs_check(tracer->base, options->outputs) < 0 ||
                             !(path = tr_journal_path(tracer->base, options->journal))))
        return -1;
    int result = tr_journal_create(&tracer->journal, path, identity);
    free(path);
    return result;
}

static int prepare(tracer_t *tracer)
{
    uint64_t keep = tracer->options.keep;
    tr_header *header = tracer->journal.header;
    header->paused = tracer->spare_header->paused;
    header->rate = tracer->spare_header->rate;
    tr_pool_init(&tracer->pool, &tracer->journal,
                 keep ? TR_MIN(TR_MAX(keep / 4, LEAST_BACKLOG), MOST_BACKLOG) : MOST_BACKLOG);

    tr_process_def process = tr_identity_process(&header->identity, 0);
    tracer->trace.processes.count = 0;
    if (tr_define_process(&tracer->trace, &process) == TR_NONE ||
        tr_ledger_init(&tracer->ledger, &tracer->trace) < 0 ||
        tr_definitions_store(&tracer->definitions, &tracer->journal, &tracer->trace) < 0)
        return -1;

    /* Writing the file now makes a wrong path a failure of the open. A child has no such file. */
    tracer->header = header;
    return *tracer->options.metrics ? tr_write_metrics(tracer) : 0;
}

int tr_start(tracer_t *tracer)
{
    if (create_journal(tracer) < 0)
        return -1;
    if (prepare(tracer) == 0 && tr_writer_start(tracer) == 0)
        return 0;

    tr_failure_keep(&tracer->failure);
    tracer->header = tracer->spare_header;
    tr_journal_remove(&tracer->journal);
    tr_journal_detach(&tracer->journal);
    return tr_failure_raise(&tracer->failure);
}

void tr_release_journal(tracer_t *tracer)
{
    tr_pool_free(&tracer->pool);
    tr_pool_init(&tracer->pool, &tracer->journal, 0);
    tr_journal_free(&tracer->journal);
    tracer->definitions = (tr_definition_writer){0};
}

void tr_release(tracer_t *tracer)
{
    tr_ledger_free(&tracer->ledger);
    tr_log_free(&tracer->log);
    tr_release_journal(tracer);
}

static void start_in_child(tracer_t *tracer)
{
    tr_guard guard = tr_guard_begin();
    pthread_mutex_lock(&tracer->ledger_lock);
    pthread_mutex_lock(&tracer->lock);
    if (tracer->state == TR_FORKED) {
        tr_release(tracer);
        bool started = tr_take_own_base(tracer) == 0 && tr_start(tracer) == 0;
        if (!started)
            tr_failure_keep(&tracer->failure);
        tracer->state = started ? TR_RECORDING : TR_FAILED;
    }
    pthread_mutex_unlock(&tracer->lock);
    pthread_mutex_unlock(&tracer->ledger_lock);
    tr_guard_end_quietly(&guard);
}

bool tr_is_recording(tracer_t *tracer)
{
    if (tracer->state == TR_FORKED)
        start_in_child(tracer);
    return tracer->state == TR_RECORDING;
}

void tr_give_up(tracer_t *tracer)
{
    pthread_mutex_lock(&tracer->lock);
    if (tracer->state < TR_FAILED) {
        tr_failure_keep(&tracer->failure);
        tracer->state = TR_FAILED;
        tracer->epoch++;
    }
    pthread_mutex_unlock(&tracer->lock);
    tr_pool_close(&tracer->pool);
}

void tr_count_lost(tracer_t *tracer)
{
    if (tracer->state != TR_FINISHED)
        tracer->header->lost_events++;
}

/* Recorders go on reading a header after the journal is gone. */
static void leave_header(tracer_t *tracer)
{
    const tr_header *from = tracer->header;
    tr_header *to = tracer->spare_header;
    to->paused = 1;
    to->finished_ns = from->finished_ns;
    to->unclosed = from->unclosed;
    to->stray_ends = from->stray_ends;
    to->lost_events = from->lost_events;
    to->gc_clock.state = from->gc_clock.state;
    to->gc_clock.marked = from->gc_clock.marked;
    for (uint64_t i = 0; i < TR_MIN(to->gc_clock.marked, TR_GC_CLOCK_MARKS); i++)
        to->gc_clock.marks[i] = from->gc_clock.marks[i];
    tracer->header = to;
}

void tr_stop(tracer_t *tracer)
{
    pthread_mutex_lock(&tracer->lock);
    if (tracer->state != TR_FINISHED) {
        tracer->state = TR_FINISHED;
        tracer->epoch++;
        tracer->header->finished_ns = tr_clock_ns();
        leave_header(tracer);
        tr_pool_stop(&tracer->pool);
    }
    pthread_mutex_unlock(&tracer->lock);
}
