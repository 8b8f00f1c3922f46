/* The samples of one run, and the source that plays them: a frame begins with the first sample that
 * has it, and ends with the last. */
#ifndef TOOLS_SAMPLER_RECORDING_H
#define TOOLS_SAMPLER_RECORDING_H

#include "sampler/names.h"
#include "sampler/spool.h"
#include "stream/source.h"

typedef struct {
    tr_source source; /* freeing it frees the recording */
    code_library code;
    spool *spool;

    /* Once it is finished. */
    named_frame *frames; /* by site */
    uint32_t broken_phase, kernel_phase;
} recording;

recording *recording_new(const char *base, uint64_t period_ns);

/* After the last sample: names the frames, which makes it a source that can be played. */
int recording_finish(recording *self);

#endif
