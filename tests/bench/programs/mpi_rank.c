/* mpi_rank RANK SIZE STEPS: records what libtracer-mpi would for one rank of a job, on a made-up
 * clock, so that a job of any size can be made a rank at a time. It needs clock=monotonic.
 *
 * In each step a rank computes, sends to the next, receives from the last and joins a reduction.
 * Rank 1 computes twice as long as the others. */
#include <stdatomic.h>
#include <sys/syscall.h>
#include <tracer-private.h>
#include <unistd.h>

#include "bench.h"

enum { WORK_NS = 100000, CALL_NS = 10000, STEP_NS = 2 * WORK_NS + 2 * CALL_NS };

/* Later than the true clock, from which the tracer's own sleeps count. */
#define START_NS (UINT64_C(1) << 58)

static _Atomic uint64_t made_up_ns = START_NS;

int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, now);
    uint64_t ns = ++made_up_ns;
    *now = (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    return 0;
}

static void step(tracer_communicator_t *world, uint64_t number, uint64_t start_ns)
{
    uint32_t rank = (uint32_t)world->job->rank, size = world->size;
    made_up_ns = start_ns;
    {
        TRACER_SITE("compute");
        made_up_ns += rank == 1 ? 2 * WORK_NS : WORK_NS;
    }
    {
        TRACER_SITE("MPI_Sendrecv");
        tracer_mpi_send(world, (tracer_envelope_t){(rank + 1) % size, 0, 8}, 0);
        made_up_ns += rank == 2 ? WORK_NS + CALL_NS : CALL_NS;
        tracer_mpi_receive(world, (tracer_envelope_t){(rank + size - 1) % size, 0, 8}, 0);
    }
    TRACER_SITE("MPI_Allreduce");
    tracer_mpi_step(TRACER_COLLECTIVE_BEGUN, 0);
    made_up_ns = start_ns + STEP_NS - CALL_NS / 2;
    tracer_mpi_collective(
        world, &(tracer_collective_t){number, TRACER_ALLREDUCE, TRACER_NO_ROOT, 8, 8}, 0);
}

int main(int argc, char **argv)
{
    tracer_job_t job = {1, .rank = count_argument(argc, argv, 1)};
    uint32_t size = (uint32_t)count_argument(argc, argv, 2);
    uint32_t *members = calloc(size, sizeof *members);
    need(members && tracer_default(), "cannot record");
    for (uint32_t rank = 0; rank < size; rank++)
        members[rank] = rank;
    tracer_communicator_t world = {&job, "MPI_COMM_WORLD", 1, .members = members, .size = size};
    for (uint64_t number = 1; number <= count_argument(argc, argv, 3); number++)
        step(&world, number, START_NS + (number + 100) * STEP_NS);
    free(members);
    return 0;
}
