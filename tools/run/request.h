/* How a command is to be traced: the options that `tracer run` and `tracer compare` share. */
#ifndef TOOLS_RUN_REQUEST_H
#define TOOLS_RUN_REQUEST_H

#include "base/options.h"
#include "run/job.h"

typedef struct {
    job_settings job;
    tr_options options;
} run_request;

/* For a table of getopt's. */
/* clang-format off */
#define RUN_OPTIONS \
    {"options", required_argument, NULL, 'O'}, {"sample", no_argument, NULL, 'S'}, \
    {"rate", required_argument, NULL, 'R'}, {"ptrace", no_argument, NULL, 'T'}, \
    {"mpi", no_argument, NULL, 'M'}, {"processes", no_argument, NULL, 'P'}
/* clang-format on */

/* These three exit on wrong usage. The second gives false for an option that is not one of those.
 */
run_request run_request_new(void);
bool run_request_take(run_request *asked, int option);
void run_request_check(const run_request *asked);

/* Runs the job's command into its trace, and changes the environment for that. Returns an exit
 * status, or dies of the signal that the command died of. */
int run_request_perform(const run_request *asked);

void run_request_free(run_request *asked);

#endif
