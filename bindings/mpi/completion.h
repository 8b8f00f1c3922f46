/* The calls that complete requests. */
#ifndef TRACER_MPI_COMPLETION_H
#define TRACER_MPI_COMPLETION_H

#include "call.h"

/* Before the call, which gets statuses of ours if it was to ignore them. */
void claim(mpi_call *call, int count, const MPI_Request *handles, int status_count,
           MPI_Status **statuses);

/* After it. `flag` is NULL for a call that waits. */
void all_completed(mpi_call *call, int result, const int *flag);
void some_completed(mpi_call *call, int result, const int *count, const int *indexes);

void request_freed(const MPI_Request *handle);

#endif
