/* From sites to the sampled phases of a trace: one for each function. */
#ifndef TOOLS_SAMPLER_NAMES_H
#define TOOLS_SAMPLER_NAMES_H

#include "sampler/code.h"
#include "stream/trace.h"

typedef enum {
    FRAME_INNER,
    FRAME_FIRST,  /* the program's own outermost frame, such as main */
    FRAME_LAUNCH, /* the C library's last frame before a thread's own */
} frame_role;

typedef struct {
    const uint32_t *phases; /* its function's, then those of the functions inlined there */
    size_t depth;
    frame_role role;
} named_frame;

int name_site(tr_trace *trace, const site *where, named_frame *frame);

/* The phase for something that is not a function, in a group of the same name, or TR_NONE. */
uint32_t name_marker(tr_trace *trace, const char *name);

#endif
