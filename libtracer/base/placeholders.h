/* The placeholders of TRACER_BASE, and what the environment says for them. */
#ifndef TR_BASE_PLACEHOLDERS_H
#define TR_BASE_PLACEHOLDERS_H

#include <stdbool.h>
#include <stdint.h>

/* The caller frees the result. */
char *tr_expand_base(const char *pattern);

bool tr_has_placeholder(const char *pattern, char letter);

/* The MPI or Slurm rank of this process, or -1. */
int32_t tr_job_rank(void);

#endif
