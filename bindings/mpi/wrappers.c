/* MPI's functions, made from the table. */
#include "calls.h"
#include "collectives.h"
#include "completion.h"
#include "job.h"
#include "messages.h"

#define WRAP(name, parameters, arguments, before, after)                                           \
    __attribute__((visibility("default"))) int MPI_##name parameters                               \
    {                                                                                              \
        static tracer_site_t site = {"MPI_" #name, "MPI", NULL, 0, {0, 0}};                        \
        __attribute__((unused)) mpi_call call;                                                     \
        tracer_site_begin(&site);                                                                  \
        before;                                                                                    \
        int result = PMPI_##name arguments;                                                        \
        after;                                                                                     \
        tracer_site_end(&site);                                                                    \
        return result;                                                                             \
    }
MPI_CALLS(WRAP)
