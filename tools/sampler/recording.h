/* The samples of one run, and the source that plays them: a frame begins with the first sample that
 * has it, and ends with the last. */
#ifndef TOOLS_SAMPLER_RECORDING_H
#define TOOLS_SAMPLER_RECORDING_H

#include "sampler/code.h"
#include "sampler/spool.h"
#include "stream/stream.h"

typedef struct {
    tr_source source; /* freeing it frees the recording */
    code_library code;
    spool *spool;
} recording;

recording *recording_new(const char *base, uint64_t period_ns);

#endif
