#include "replay/publish.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/options.h"
#include "journal/journal.h"
#include "otf/otf.h"
#include "otf/place.h"
#include "replay/status.h"
#include "stream/driver.h"
#include "stream/min_duration.h"

unsigned tr_outputs_needed(unsigned asked, uint64_t min_duration_ns)
{
    return asked && min_duration_ns ? asked | TR_OUTPUT_PROFILE : asked;
}

int tr_outputs_check(const char *base, unsigned outputs)
{
    if ((outputs & TR_OUTPUT_OTF2 && tr_otf2_check(base) < 0) ||
        (outputs & TR_OUTPUT_OTF && tr_otf_check(base) < 0) ||
        (outputs & TR_OUTPUT_PROFILE && tr_summary_check(base) < 0))
        return -1;
    return 0;
}

bool tr_outputs_exist(const char *base)
{
    for (unsigned output = TR_OUTPUT_OTF2; output <= TR_OUTPUT_PROFILE; output <<= 1) {
        tr_filename path;
        if (tr_filename_join(&path, base, tr_outputs_suffix(output)) == 0 &&
            access(path.text, F_OK) == 0)
            return true;
    }
    return false;
}

const char *tr_outputs_suffix(unsigned outputs)
{
    return outputs & TR_OUTPUT_OTF2 ? ".otf2" : outputs & TR_OUTPUT_OTF ? ".otf" : ".profile.json";
}

tr_sink *tr_outputs_sink(const char *base, unsigned outputs)
{
    if ((outputs & TR_OUTPUT_TIMELINE) == TR_OUTPUT_TIMELINE)
        return tr_tee(tr_otf2_sink(base), tr_otf_sink(base));
    return outputs & TR_OUTPUT_OTF2 ? tr_otf2_sink(base) : tr_otf_sink(base);
}

static int publish_timeline(const tr_publication *what, uint64_t min_ns, tr_run *run)
{
    char *folder = tr_format("%.*s", (int)(tr_path_leaf(what->base) - what->base), what->base);
    tr_source *source = folder ? tr_journal_source_fd(what->fd, what->journal) : NULL;
    tr_sink *sink =
        source ? tr_min_duration_filter(min_ns, tr_outputs_sink(what->base, what->outputs)) : NULL;
    int result = -1;
    if (sink) {
        source->trace.run.complete |= what->complete && !source->trace.run.interrupted;
        source->trace.run.min_duration_ns = min_ns;
        source->progress = what->progress;
        source->scratch_folder = folder;
        result = tr_connect(source, sink);
        *run = source->trace.run;
    }
    tr_sink_free(sink);
    tr_source_free(source);
    free(folder);
    return result;
}

static int publish_profile(const tr_publication *what, tr_run *run)
{
    tr_status *status = tr_status_read_fd(what->fd, what->journal, what->complete);
    if (!status)
        return -1;
    *run = status->summary->run;
    int result = tr_summary_save(status->summary, what->base);
    tr_status_free(status);
    return result;
}

int tr_outputs_remove_others(const char *base, unsigned outputs)
{
    if ((!(outputs & TR_OUTPUT_OTF2) && tr_otf2_remove(base) < 0) ||
        (!(outputs & TR_OUTPUT_OTF) && tr_otf_remove(base) < 0) ||
        (!(outputs & TR_OUTPUT_PROFILE) && tr_summary_remove(base) < 0))
        return -1;
    return 0;
}

int tr_publish(const tr_publication *what, tr_run *run)
{
    tr_journal_facts facts;
    if (tr_journal_probe_fd(what->fd, what->journal, &facts) < 0)
        return -1;
    unsigned outputs = tr_outputs_needed(what->outputs, facts.min_duration_ns);
    if ((outputs & TR_OUTPUT_PROFILE && publish_profile(what, run) < 0) ||
        (outputs & TR_OUTPUT_TIMELINE && publish_timeline(what, facts.min_duration_ns, run) < 0))
        return -1;

    /* A timeline that lacks its start gets the whole run's profile beside it, if that place is
     * free. A monitor's counters would fall without it. */
    if (run->start_dropped && !(outputs & TR_OUTPUT_PROFILE) && tr_summary_check(what->base) == 0) {
        if (publish_profile(what, &(tr_run){0}) < 0)
            return -1;
        outputs |= TR_OUTPUT_PROFILE;
    }
    return tr_outputs_remove_others(what->base, outputs);
}
