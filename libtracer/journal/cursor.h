/* A cursor on one lane of a journal, whose chunks have been found. */
#ifndef TR_JOURNAL_CURSOR_H
#define TR_JOURNAL_CURSOR_H

#include "journal/reader.h"

typedef struct {
    tr_cursor cursor;

    /* The owner may set these before it reads... */
    uint64_t end_sequence; /* of the first chunk that is not to be read */
    uint64_t
        final_gc_ns; /* the collector's total, for what is open at the end to be charged with */

    /* ...and look at these. */
    tr_position position;
    bool overtaken; /* a live ring was overwritten before all of it was read */
} tr_journal_cursor;

/* What it cannot read it adds to `counts`. Any number of threads may use one reader this way. */
tr_journal_cursor *tr_journal_cursor_open(const tr_reader *reader, const tr_trace *trace,
                                          uint32_t lane, tr_position position, tr_run *counts);

#endif
