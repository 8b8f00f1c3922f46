/* The start and the end of MPI, each of which counts as a collective of all ranks. */
#ifndef TRACER_MPI_JOB_H
#define TRACER_MPI_JOB_H

#include "call.h"

void job_starts(void);
void job_started(int result);
void job_ends(mpi_call *call);
void job_ended(const mpi_call *call, int result);

#endif
