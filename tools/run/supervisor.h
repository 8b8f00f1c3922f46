/* Answering the processes of a run that cannot reach its folder; see base/supervisor.h. */
#ifndef TOOLS_RUN_SUPERVISOR_H
#define TOOLS_RUN_SUPERVISOR_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/supervisor.h"
#include "run/folder.h"

enum { MOST_LOSSES_NAMED = 5 };

/* Zeros are one that is not listening. */
typedef struct {
    const parts_folder *folder;
    char secret[TR_SUPERVISOR_SECRET + 1];
    int channel;
    pthread_t thread;
    bool listening, answering;
    atomic_bool stopping;

    uint32_t loss_count; /* of the processes that could not record */
    tr_request losses[MOST_LOSSES_NAMED];
} supervisor;

/* Before the command starts, whose environment this adds to. Where the system has no such sockets,
 * the run does without. */
int supervisor_listen(supervisor *self, const parts_folder *folder);

/* After the fork that starts the command, since this starts a thread. */
int supervisor_answer(supervisor *self);

/* Once the command has ended. Names the processes that could not record. */
void supervisor_stop(supervisor *self);

#endif
