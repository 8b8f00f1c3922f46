/* A source whose events are made first, lane by lane in order of time, and wait on tapes. */
#ifndef TOOLS_IMPORT_STORED_H
#define TOOLS_IMPORT_STORED_H

#include "stream/source.h"
#include "stream/tape.h"

typedef struct {
    tr_source source; /* freeing it frees all */
    tr_links tapes;
} stored_source;

stored_source *stored_new(void);

/* The lane, and all that the event names, must have been defined. */
int stored_add(stored_source *self, uint32_t lane, tr_event event);

/* Defines the lane on which all of a process's spans can be added, or gives TR_NONE. */
uint32_t stored_define_span_lane(stored_source *self, uint32_t process);

/* After the last event. */
int stored_finish(stored_source *self);

#endif
