/* Turning the records of one location after another into the events of lanes. */
#ifndef TR_OTF_OTF2_EVENTS_H
#define TR_OTF_OTF2_EVENTS_H

#include "otf/otf2_annotations.h"
#include "otf/otf2_catalog.h"
#include "otf/totals.h"
#include "stream/stream.h"

/* The data of the callbacks. One that meets a record that cannot be right interrupts the reader. */
typedef struct {
    const tr_otf2_catalog *catalog;
    tr_sink *out;
    tr_error_scope *errors;
    uint32_t lane;
    bool begun;       /* `out` has been told of the lane */
    bool failed;      /* a failure has been reported, so the interruption is not for damage */
    uint64_t last_ns; /* of the lane so far */
    uint64_t used;    /* records of the lane that became events */
    tr_totals totals;
    tr_note_window notes;
    size_t count;
    tr_event batch[TR_BATCH];
} tr_otf2_player;

void tr_otf2_player_callbacks(OTF2_EvtReaderCallbacks *callbacks);

void tr_otf2_player_begin(tr_otf2_player *player, uint32_t lane, tr_error_scope *errors);

/* Passes on what is left of the lane. */
int tr_otf2_player_end(tr_otf2_player *player, bool damaged);

#endif
