/* Turning the records of one location into a batch of events. */
#ifndef TR_OTF_OTF2_EVENTS_H
#define TR_OTF_OTF2_EVENTS_H

#include "otf/otf2_catalog.h"
#include "otf/totals.h"
#include "stream/event.h"

/* The data of the callbacks. One that meets a record that cannot be right interrupts the reader. */
typedef struct {
    const tr_otf2_catalog *catalog;
    uint64_t from_ns, until_ns; /* between which skipped records are counted */
    tr_run *counts;
    bool has_links;
    bool is_trusted; /* another tool's whole file, in which an odd record is no sign of damage */

    enum { TR_READING, TR_BATCH_IS_FULL, TR_READ_FAILED } status; /* else, it is for damage */
    uint64_t position; /* of the last record that had a callback, from 1 */
    uint64_t last_ns;
    tr_totals totals;
    tr_annotation_buffers buffers;

    /* In a joined archive, the location's mapping of regions, which libotf2 cannot know to apply to
     * the value of a mark. */
    uint64_t *regions;
    size_t region_count;

    tr_event *batch;
    size_t count, capacity;
    tr_link *links; /* of batch[i], if it is one */
    size_t link_capacity;
    tr_packer texts; /* of the batch, whose annotations have an offset here for an amount */
} tr_otf2_decoder;

void tr_otf2_decoder_callbacks(const tr_otf2_decoder *decoder, OTF2_EvtReaderCallbacks *callbacks);

/* Counts the records that had no callback, up to and including that position. */
void tr_otf2_decoder_skip(tr_otf2_decoder *decoder, uint64_t position);

void tr_otf2_decoder_free(tr_otf2_decoder *decoder);

#endif
