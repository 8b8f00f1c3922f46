/* mpi_sends COUNT: one rank sends to itself, so that the cost of tracing is not lost in that of
 * waking another. Only the sends are timed. */
#include <mpi.h>

#include "bench.h"

enum { AT_A_TIME = 500 };

int main(int argc, char **argv)
{
    uint64_t rounds = (count_argument(argc, argv, 1) + AT_A_TIME - 1) / AT_A_TIME, spent_ns = 0;
    static MPI_Request requests[AT_A_TIME];
    static MPI_Status statuses[AT_A_TIME];
    static double in[AT_A_TIME], out;
    MPI_Init(&argc, &argv);
    for (uint64_t round = 0; round < rounds; round++) {
        for (int i = 0; i < AT_A_TIME; i++)
            MPI_Irecv(&in[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
        uint64_t start_ns = now_ns();
        for (int i = 0; i < AT_A_TIME; i++)
            MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        spent_ns += now_ns() - start_ns;
        MPI_Waitall(AT_A_TIME, requests, statuses);
    }
    printf("send_ns %.3f\n", (double)spent_ns / (double)(rounds * AT_A_TIME));
    return MPI_Finalize();
}
