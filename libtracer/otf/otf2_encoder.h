/* The event files. libotf2 encodes them in memory, and each chunk that it finishes is stored by
 * another thread while it goes on. All of this needs an error scope, where its own errors are left.
 */
#ifndef TR_OTF_OTF2_ENCODER_H
#define TR_OTF_OTF2_ENCODER_H

#include "base/conveyor.h"
#include "otf/otf2_archive.h"
#include "otf/stage.h"

/* Zeros, a `stage` and a `base` are one that is not yet open. */
typedef struct {
    tr_otf2_archive archive;
    const tr_stage *stage;
    const char *base;
    tr_conveyor *conveyor;

    /* Of the location that is being written. */
    OTF2_EvtWriter *writer; /* NULL if there is none */
    int fd;
    uint64_t stored;
    bool ending;
    bool failed; /* storing has; tr_otf2_encoder_end tells why */
} tr_otf2_encoder;

int tr_otf2_encoder_open(tr_otf2_encoder *encoder, tr_error_scope *errors);
int tr_otf2_encoder_begin(tr_otf2_encoder *encoder, uint32_t location, tr_error_scope *errors);
int tr_otf2_encoder_end(tr_otf2_encoder *encoder, tr_error_scope *errors);

/* A location that was not ended is given up. */
void tr_otf2_encoder_close(tr_otf2_encoder *encoder, tr_error_scope *errors);

#endif
