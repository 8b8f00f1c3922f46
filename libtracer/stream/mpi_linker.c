#include "stream/mpi_linker.h"

#include <stdlib.h>

#include "base/memory.h"

static bool is_present(const tr_mpi_linker *self, const tr_job *job, uint32_t rank)
{
    return rank < job->size && self->ranks.processes[job->first + rank] != TR_NONE;
}

/* In most communicators a member's place is its rank, so the search starts there. */
static uint32_t index_of(const tr_channel_def *def, uint32_t rank)
{
    if (def->size == 0)
        return 0;
    for (uint32_t i = 0; i < def->size; i++)
        if (def->members[(rank + i) % def->size] == rank)
            return (rank + i) % def->size;
    return TR_NONE;
}

int tr_mpi_member(tr_mpi_linker *self, uint32_t channel, uint32_t job_rank, tr_member **found)
{
    tr_member *member = tr_pending_find(&self->members, channel, job_rank);
    if (!member) {
        if (!(member = tr_pending_add(&self->members, channel, job_rank, sizeof *member)))
            return -1;
        const tr_channel_def *def = tr_channel(self->trace, channel);
        *member =
            (tr_member){member->entry, (uint32_t)self->members.count - 1, index_of(def, job_rank),
                        is_present(self, tr_ranks_job(&self->ranks, def->job), job_rank), 0};
    }
    *found = member->index == TR_NONE ? NULL : member;
    return 0;
}

int tr_mpi_own_member(tr_mpi_linker *self, uint32_t channel, uint32_t lane, tr_member **found)
{
    const tr_process_def *process = tr_process(self->trace, tr_lane(self->trace, lane)->process);
    *found = NULL;
    return process->job && process->job == tr_channel(self->trace, channel)->job
               ? tr_mpi_member(self, channel, (uint32_t)process->rank, found)
               : 0;
}

int64_t tr_mpi_present(tr_mpi_linker *self, uint32_t channel)
{
    if (TR_RESERVE(self->present, self->present_capacity, channel + 1) < 0)
        return -1;
    if (self->present[channel] > 0)
        return self->present[channel];
    const tr_channel_def *def = tr_channel(self->trace, channel);
    const tr_job *job = tr_ranks_job(&self->ranks, def->job);
    uint32_t count = 0;
    for (uint32_t i = 0; i < def->size; i++)
        count += is_present(self, job, def->members[i]);
    return self->present[channel] = TR_MAX(count, 1);
}

int tr_mpi_store(tr_mpi_linker *self, uint32_t lane, const tr_event *event, uint32_t no_peer)
{
    tr_link link = *event->link;
    link.message = (tr_message){link.message.bytes, .peer_lane = no_peer};
    return tr_tape_add(&self->out->tapes[lane], &self->out->spool,
                       &(tr_event){event->ns, event->kind, event->id, .link = &link});
}

void tr_mpi_linker_free(tr_mpi_linker *self)
{
    tr_ranks_free(&self->ranks);
    tr_pending_free(&self->members);
    tr_pending_free(&self->requests);
    tr_pending_free(&self->messages.queues);
    tr_pending_free(&self->receives);
    tr_pending_free(&self->collectives);
    free(self->present);
    free((void *)self->in_order);
}

tr_dependence tr_dependence_of(unsigned operation)
{
    if (operation == TRACER_BCAST || operation == TRACER_SCATTER || operation == TRACER_SCATTERV)
        return TR_ALL_FOR_ROOT;
    if (operation == TRACER_REDUCE || operation == TRACER_GATHER || operation == TRACER_GATHERV)
        return TR_ROOT_FOR_ALL;
    return operation == TRACER_SCAN || operation == TRACER_EXSCAN ? TR_EACH_FOR_LOWER
                                                                  : TR_ALL_FOR_ALL;
}
