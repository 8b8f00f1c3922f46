/* Where samples wait until the run is over: they come from all threads in turn, and a sink wants
 * one lane at a time. Each lane is a chain of chunks in one file that has no name. */
#ifndef TOOLS_SAMPLER_SPOOL_H
#define TOOLS_SAMPLER_SPOOL_H

#include "sampler/stack.h"

typedef struct spool spool;

/* `count` samples of one stack, one after another from `start_ns`. */
typedef struct {
    uint64_t start_ns, count;
    const call_stack *stack;
} sample_run;

spool *spool_new(const char *base);
void spool_free(spool *self);

/* A lane's runs must start in order. If the disk is full this fails, but loses nothing. */
int spool_add(spool *self, uint32_t lane, const sample_run *run);

/* Releases the memory of a lane that may get no more samples. */
int spool_rest(spool *self, uint32_t lane);

/* Calls `visit` for each of the lane's runs, until that fails. */
int spool_read(spool *self, uint32_t lane, int (*visit)(void *context, const sample_run *run),
               void *context);

#endif
