/* A way to get snapshots of a family's threads. */
#ifndef TOOLS_SAMPLER_BACKEND_H
#define TOOLS_SAMPLER_BACKEND_H

#include "sampler/family.h"

/* The first member of each back end. */
typedef struct backend backend;
struct backend {
    /* Records what there is by now, and says when to call again, unless SIGCHLD comes first. */
    int (*collect)(backend *self, uint64_t *due_ns);

    /* Lets go of every thread, and frees the back end. */
    void (*leave)(backend *self);
};

/* The family starts with one living thread. `held` is as in sampler_settings. */
backend *perf_backend(family *members, bool held);
backend *ptrace_backend(family *members, bool held);

/* To run beside perf events, which keep track of the family. It samples only the processes that
 * need it, where the system allows that. `spared` is the held process, or 0. */
backend *ptrace_assistant(family *members, pid_t spared);

#endif
