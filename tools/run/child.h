/* The command that `tracer run` runs, which should notice no difference. */
#ifndef TOOLS_RUN_CHILD_H
#define TOOLS_RUN_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    int channel;    /* carries the word to go, and back the errno of a failed exec */
    int status;     /* as waitpid gives it */
    int exec_error; /* 0 if the command did start */
} child;

/* Forks. The child waits to exec, and from now on gets the signals that are sent to us. */
int child_start(child *self, char **command);

/* Lets it exec, or else makes it exit. */
void child_release(const child *self, bool go);

/* Waits for its end. Signals are then ours again. */
void child_wait(child *self);

/* Gives its exit status, or dies of the signal that it died of. */
int child_pass_on_status(const child *self);

#endif
