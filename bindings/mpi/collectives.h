/* Collectives. Their bytes are counted as if each rank sent its data straight to each that needs
 * it, itself included, whatever MPI really does. */
#ifndef TRACER_MPI_COLLECTIVES_H
#define TRACER_MPI_COLLECTIVES_H

#include "call.h"

/* What goes to each peer, or comes from each. An array, if there is one, is by peer. */
typedef struct {
    const void *buffer;
    int count;
    const int *counts;
    MPI_Datatype type;
    const MPI_Datatype *types;
} portions;

/* A call's arguments, of which only those are looked at that MPI itself uses on this rank. */
typedef struct {
    tracer_operation_t operation;
    int root;
    portions sent, received;
} collective;

void collective_starts(mpi_call *call, MPI_Comm comm);
void collective_done(const mpi_call *call, int result, const collective *what);

void icollective_starts(mpi_call *call, MPI_Comm comm);
void icollective_made(mpi_call *call, int result, const collective *what,
                      const MPI_Request *handle);

#endif
