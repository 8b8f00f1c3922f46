/* Communicators. All members of one must give it the same key, and they do so without a word to
 * each other: it is made from what they all know, such as its parent and its members. */
#ifndef TRACER_MPI_COMMUNICATORS_H
#define TRACER_MPI_COMMUNICATORS_H

#include <mpi.h>
#include <stdbool.h>
#include <tracer-private.h>

/* One that has been used is never freed, since its requests may outlast it. */
typedef struct {
    tracer_communicator_t traced;
    const char *origin; /* the call that made it */
    int rank, local_size, peers;
    bool is_counted; /* its key is its own, so that its collectives can be numbered */
    uint64_t collectives, duplicates;
} communicator;

/* Between these two, and only then, communicators are found. */
void communicators_start(const tracer_job_t *job);
void communicators_stop(void);

/* NULL if it is none, or has members of another job. */
communicator *communicator_of(MPI_Comm comm);

/* After a call that made one: as that collective of a parent, which may be NULL; or among its
 * members alone. */
void communicator_derived(int result, const MPI_Comm *made, const char *origin,
                          const communicator *parent, uint64_t sequence);
void communicator_gathered(int result, const MPI_Comm *made, const char *origin);

/* Before a call that makes one among some of a parent's members. */
void communicator_gathers(void);

#endif
