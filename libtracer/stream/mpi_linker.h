/* Linking MPI's events, for stream/linking.c. It first collects each lane's onto a tape, and then
 * takes those of all lanes in one order of time. */
#ifndef TR_STREAM_MPI_LINKER_H
#define TR_STREAM_MPI_LINKER_H

#include "stream/messages.h"
#include "stream/ranks.h"
#include "stream/tape.h"

/* What is known of one rank in one communicator. */
typedef struct {
    tr_entry entry;  /* by channel, and rank in the job */
    uint32_t number; /* among all these */
    uint32_t index;  /* in the communicator's members */
    bool is_present; /* in the trace */
    uint64_t collectives;
} tr_member;

/* The owner sets the first group, and else zeros. */
typedef struct {
    const tr_trace *trace;
    tr_links *in, *out;
    uint64_t from_ns, until_ns;
    tr_ranks ranks;

    tr_pending members;
    uint32_t *present; /* by channel: how many of its members are; 0 until that is needed */
    size_t present_capacity;

    tr_pending requests;
    uint64_t call_ns, collective_ns; /* when those began that the lane being collected is in */
    uint64_t edge_ns;                /* its last begin or end */

    tr_messages messages;
    tr_pending receives;

    tr_pending collectives;
    struct tr_arrival *unused_arrivals;
    struct tr_arrival **in_order;
    size_t order_capacity;
} tr_mpi_linker;

/* mpi_requests.c: takes each event of a lane, and then those of the next. */
int tr_mpi_collect(tr_mpi_linker *linker, uint32_t lane, const tr_event *event);

/* mpi_messages.c and mpi_collectives.c: these take what that has put on the tapes. */
int tr_mpi_link_message(tr_mpi_linker *linker, uint32_t lane, const tr_event *event);
int tr_mpi_link_collective(tr_mpi_linker *linker, uint32_t lane, const tr_event *event);

/* ---- mpi_linker.c ---- */

/* These leave NULL in `*found` for one that is no member. */
int tr_mpi_member(tr_mpi_linker *linker, uint32_t channel, uint32_t job_rank, tr_member **found);
int tr_mpi_own_member(tr_mpi_linker *linker, uint32_t channel, uint32_t lane, tr_member **found);

/* How many of the communicator's members are in the trace, or -1. */
int64_t tr_mpi_present(tr_mpi_linker *linker, uint32_t channel);

/* Puts the event on its lane's tape of results, with no peer yet, for that reason. */
int tr_mpi_store(tr_mpi_linker *linker, uint32_t lane, const tr_event *event, uint32_t no_peer);

void tr_mpi_linker_free(tr_mpi_linker *linker);

/* Who has to wait for whom in a collective. */
typedef enum { TR_ALL_FOR_ALL, TR_ALL_FOR_ROOT, TR_ROOT_FOR_ALL, TR_EACH_FOR_LOWER } tr_dependence;

tr_dependence tr_dependence_of(unsigned operation);

/* Whether a rank arrives only after the program's callbacks inside the call, as in MPI_Finalize. */
static inline bool tr_follows_callbacks(unsigned operation)
{
    return operation == TRACER_DESTROY_HANDLE;
}

#endif
