/* `tracer run --processes`: a span for each process of a command, which need not be instrumented.
 *
 * A thread follows them with ptrace, and stops one only as it forks, execs, takes a signal or ends.
 * In a build for a system other than Linux, starting fails and says why. */
#ifndef TOOLS_PROCESSES_PROCESSES_H
#define TOOLS_PROCESSES_PROCESSES_H

#include <sys/types.h>

#include "stream/source.h"

/* The annotation that has a span's process id. */
#define PROCESS_ID_KEY "pid"

typedef struct follower follower;

/* `root` is the caller's child, which waits to exec. */
follower *follower_start(pid_t root);

/* Waits for the root's end, without reaping it, and lets go of the processes that outlive it. Until
 * then nobody else may wait for children. The follower is gone afterwards, even on failure. */
tr_source *follower_finish(follower *self);

#endif
