/* A cursor on one location of an archive. Each has a reader of its own, so threads share nothing of
 * libotf2's. */
#ifndef TR_OTF_OTF2_CURSOR_H
#define TR_OTF_OTF2_CURSOR_H

#include "otf/otf2_catalog.h"
#include "stream/source.h"

typedef struct {
    tr_source source;
    char *anchor, *base;
    tr_otf2_catalog catalog;
    const tr_otf2_location **locations; /* by lane */
} tr_otf2_input;

tr_cursor *tr_otf2_cursor(tr_source *source, const tr_range *range);

#endif
