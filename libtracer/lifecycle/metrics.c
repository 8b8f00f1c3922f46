#include "lifecycle/metrics.h"

#include "base/files.h"
#include "journal/gc_clock.h"
#include "journal/journal.h"
#include "lifecycle/base.h"

int tr_write_metrics(tr_life *life)
{
    tracer_t *tracer = &life->tracer;
    bool spoiled;
    tr_summary *summary =
        tr_drain_summarize(&tracer->drain, &tracer->header, TR_NEVER_FALLING, &spoiled);
    if (spoiled)
        tr_give_up(tracer);
    const tr_header *header = tracer->header;
    const char *base = life->bases.current;
    bool up = !header->finished_ns;
    tr_health health = {up, up && header->paused,
                        tr_gc_clock_overhead(header, tr_header_end_so_far(header), 60)};
    tr_outfile file = {0};
    int result = summary ? tr_check_root(life, life->options.metrics) : -1;
    if (result == 0)
        result = tr_outfile_open(&file, life->options.metrics);
    if (result == 0)
        result = tr_summary_prometheus(file.stream, summary, &health,
                                       *base ? base : life->options.metrics);
    if (result == 0)
        result = tr_outfile_commit(&file);
    tr_outfile_discard(&file);
    tr_summary_free(summary);
    return result;
}
