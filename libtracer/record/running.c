/* The running profile of a tracer, as of now. */
#include <stdlib.h>

#include "base/files.h"
#include "journal/gc_clock.h"
#include "journal/journal.h"
#include "record/state.h"

uint64_t tr_end_so_far(const tr_header *header)
{
    uint64_t finished_ns = header->finished_ns;
    return finished_ns ? finished_ns : tr_clock_ns();
}

/* The writer frees a chunk only after folding it, under the lock that we hold. So a listed chunk
 * is either seen already, and not read again, or stays as it is. */
int tr_catch_up(tracer_t *tracer)
{
    if (tracer->ledger.settled)
        return 0;
    const tr_header *header = tracer->journal.header;
    uint64_t gc_ns = tr_gc_clock_total(header, tr_end_so_far(header));
    tr_events *chunks = NULL;
    size_t capacity = 0;
    ssize_t count = tr_pool_list(&tracer->pool, &chunks, &capacity);
    int result = count < 0 ? -1 : 0;
    for (ssize_t i = 0; result == 0 && i < count; i++) {
        chunks[i].rate = header->rate;
        result = tr_ledger_take(&tracer->ledger, &chunks[i]);
    }
    free(chunks);
    return result < 0 ? -1 : tr_ledger_charge_gc(&tracer->ledger, tracer->gc_counter, gc_ns);
}

tr_summary *tr_summarize_now(tracer_t *tracer)
{
    const tr_header *header = tracer->header;
    tracer->trace.run = tr_header_run(header, tr_end_so_far(header));
    tr_process(&tracer->trace, 0)->end_ns = tracer->trace.run.end_ns;
    return tr_summarize(tracer->ledger.profile);
}

int tr_write_metrics(tracer_t *tracer)
{
    tr_summary *summary = tr_summarize_now(tracer);
    const tr_header *header = tracer->header;
    bool up = !header->finished_ns;
    tr_health health = {up, up && header->paused,
                        tr_gc_clock_overhead(header, tr_end_so_far(header), 60)};
    tr_outfile file = {0};
    int result = summary ? tr_outfile_open(&file, tracer->options.metrics) : -1;
    if (result == 0)
        result = tr_summary_prometheus(file.stream, summary, &health,
                                       *tracer->base ? tracer->base : tracer->options.metrics);
    if (result == 0)
        result = tr_outfile_commit(&file);
    tr_outfile_discard(&file);
    tr_summary_free(summary);
    return result;
}
