/* The offset of each host's clock from that of rank 0.
 *
 * One rank of each host asks rank 0 for the time, again and again. The answer was given between the
 * question and its arrival, so the quickest exchange fixes the offset to within half its length. */
#ifndef TRACER_MPI_CLOCKS_H
#define TRACER_MPI_CLOCKS_H

#include <tracer-private.h>

/* For all ranks of a job on several hosts. Each learns the first offset. */
void clocks_start(tracer_job_t *job, uint64_t host);

/* For all ranks of any job. Only those that ask learn the last, and none waits for long. */
void clocks_end(tracer_job_t *job);

#endif
