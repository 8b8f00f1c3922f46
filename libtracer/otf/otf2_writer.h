/* Writing one lane, or one segment of it, as the records of an OTF2 location. */
#ifndef TR_OTF_OTF2_WRITER_H
#define TR_OTF_OTF2_WRITER_H

#include "otf/otf2_define.h"
#include "otf/otf2_encoder.h"

/* Its commit adds what it wrote to `contents`. */
tr_writer *tr_otf2_writer(tr_otf2_event_files *files, tr_otf2_contents *contents,
                          const tr_segment *segment);

/* The sink's `give_turn`. */
void tr_otf2_writer_give_turn(tr_writer *writer);

#endif
