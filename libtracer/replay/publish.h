/* From a journal to the finished trace. Closing a tracer and recovering a crash are both this. */
#ifndef TR_REPLAY_PUBLISH_H
#define TR_REPLAY_PUBLISH_H

#include "stream/sink.h"

/* A timeline that lacks its short slices needs the profile beside it, which counts them. */
unsigned tr_outputs_needed(unsigned asked, uint64_t min_duration_ns);

/* Fails if something that is not a trace is in the way of those TR_OUTPUT_ bits. */
int tr_outputs_check(const char *base, unsigned outputs);

/* Whether the base has a finished trace, in any form. */
bool tr_outputs_exist(const char *base);

/* Of the file that stands for the first of them: the one to open. */
const char *tr_outputs_suffix(unsigned outputs);

/* Writes the timelines among them, of which there must be one. */
tr_sink *tr_outputs_sink(const char *base, unsigned outputs);

/* Removes what an earlier run wrote in other forms, which must not pass for this run's. */
int tr_outputs_remove_others(const char *base, unsigned outputs);

typedef struct {
    int fd; /* of a journal that no longer changes */
    const char *journal;
    const char *base;
    unsigned outputs;
    bool complete; /* the run has been closed; if false, the journal may still say so */
    void (*progress)(double done); /* may be NULL */
} tr_publication;

/* Replaces whatever trace is at the base, and tells how the run went. The journal stays. */
int tr_publish(const tr_publication *what, tr_run *run);

#endif
