#include "stream/ranks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

tr_job *tr_ranks_job(const tr_ranks *ranks, uint64_t id)
{
    for (size_t i = ranks->job_count; i-- > 0;)
        if (ranks->jobs[i].id == id)
            return &ranks->jobs[i];
    return NULL;
}

static int add_communicator(tr_ranks *ranks, const tr_channel_def *communicator)
{
    tr_job *job = tr_ranks_job(ranks, communicator->job);
    if (!job) {
        if (TR_RESERVE(ranks->jobs, ranks->job_capacity, ranks->job_count + 1) < 0)
            return -1;
        job = &ranks->jobs[ranks->job_count++];
        job->id = communicator->job;
    }
    for (uint32_t i = 0; i < communicator->size; i++)
        job->size = TR_MAX(job->size, communicator->members[i] + 1);
    return 0;
}

static void add_process(tr_ranks *ranks, const tr_process_def *process, uint32_t id)
{
    const tr_job *job = process->job ? tr_ranks_job(ranks, process->job) : NULL;
    if (!job || (uint32_t)process->rank >= job->size)
        return;
    uint32_t *place = &ranks->processes[job->first + (uint32_t)process->rank];
    if (*place != TR_NONE) {
        ranks->repeated = true;
        return;
    }
    *place = id;
    ranks->missing--;
}

int tr_ranks_find(tr_ranks *ranks, const tr_trace *trace)
{
    *ranks = (tr_ranks){0};
    for (uint32_t id = 0; id < trace->channels.count; id++)
        if (tr_channel(trace, id)->job && add_communicator(ranks, tr_channel(trace, id)) < 0)
            return -1;
    for (size_t i = 0; i < ranks->job_count; i++) {
        ranks->jobs[i].first = ranks->count;
        ranks->count += ranks->jobs[i].size;
        if (ranks->count > TR_MAX_RANKS)
            return tr_fail(EOVERFLOW, "the MPI jobs have over %d ranks in all; take fewer of them",
                           TR_MAX_RANKS);
    }
    if (!(ranks->processes = tr_alloc(ranks->count, sizeof *ranks->processes)))
        return -1;
    memset(ranks->processes, 0xff, ranks->count * sizeof *ranks->processes);
    ranks->missing = ranks->count;
    for (uint32_t id = 0; id < trace->processes.count; id++)
        add_process(ranks, tr_process(trace, id), id);
    return 0;
}

void tr_ranks_free(tr_ranks *ranks)
{
    free(ranks->jobs);
    free(ranks->processes);
    *ranks = (tr_ranks){0};
}

bool tr_has_several_ranks(const tr_trace *trace)
{
    uint32_t count = 0;
    for (uint32_t id = 0; id < trace->processes.count && count < 2; id++)
        count += tr_process(trace, id)->job != 0;
    return count > 1 && tr_communicator_count(trace) > 0;
}
