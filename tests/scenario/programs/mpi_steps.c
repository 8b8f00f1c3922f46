/* Ranks that work for different times between barriers. With SKEW set, each seems to the tracer to
 * be on a host of its own, whose clock is off and drifts; that takes the option clock=monotonic. */
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <tracer.h>
#include <unistd.h>

enum { STEPS = 5, SECOND = 1000000000 };

static int64_t skew, start_ns;
static bool opening; /* MPI itself must see the true host name, or it would look the other up */

int gethostname(char *name, size_t size)
{
    struct utsname system;
    uname(&system);
    if (opening && skew)
        snprintf(name, size, "node%d", (int)skew);
    else
        snprintf(name, size, "%s", system.nodename);
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_MONOTONIC && skew) {
        int64_t ns = now->tv_sec * SECOND + now->tv_nsec;
        start_ns = start_ns ? start_ns : ns;
        ns += skew * 100 * SECOND + skew * (ns - start_ns) / 4;
        *now = (struct timespec){ns / SECOND, ns % SECOND};
    }
    return result;
}

static void work(int rank, int step)
{
    TRACER_SITE("work");
    usleep(rank == step % 4 ? 200000 : 1000);
}

/* A rank that is not running cannot leave on time, so the phase stays open a little longer. */
static void barrier(void)
{
    TRACER_SITE("barrier");
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(100000);
}

int main(int argc, char **argv)
{
    const char *launched_as = getenv("OMPI_COMM_WORLD_RANK");
    int rank = launched_as ? (int)strtol(launched_as, NULL, 10) : 0;
    skew = getenv("SKEW") ? rank + 1 : 0;
    opening = true;
    tracer_default();
    opening = false;

    MPI_Init(&argc, &argv);
    for (int step = 0; step < STEPS; step++) {
        work(rank, step);
        barrier();
    }
    return MPI_Finalize();
}
