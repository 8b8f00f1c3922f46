/* The placeholders of TRACER_BASE, and what the environment says for them. */
#ifndef TR_BASE_PLACEHOLDERS_H
#define TR_BASE_PLACEHOLDERS_H

#include <stdbool.h>
#include <stdint.h>

/* The caller frees the result. `*unique` tells whether the pattern had %u. */
char *tr_expand_base(const char *pattern, bool *unique);

/* The MPI or Slurm rank of this process, or -1. */
int32_t tr_job_rank(void);

#endif
