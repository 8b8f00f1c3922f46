/* One run of a command, as by `tracer run`, with its output put by. */
#ifndef TOOLS_COMPARE_ATTEMPT_H
#define TOOLS_COMPARE_ATTEMPT_H

#include "run/request.h"

/* The shell runs `line`, with no input. If that fails or leaves no trace at `base`, so does this,
 * having copied the end of its output to standard error. A run during which we were suspended, as
 * by Ctrl-Z, is made again. */
int attempt_run(const run_request *how, const char *line, const char *base);

/* From now on SIGINT, SIGTERM and SIGHUP only end the run that is going, and fail later ones. */
void attempt_catch_signals(void);

/* If one of those has come, dies of it. */
void attempt_pass_on_signal(void);

#endif
