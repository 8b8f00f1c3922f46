/* The texts of annotations, in bounded memory.
 *
 * OTF2 keeps them among the definitions, apart from the events that use them. Ours are the strings
 * from 1 on, in order of first use, and an event uses either the next one or a short one among the
 * last TR_NOTE_WINDOW. So writer and reader need remember only that many. */
#ifndef TR_OTF_OTF2_NOTES_H
#define TR_OTF_OTF2_NOTES_H

#include "base/bytes.h"
#include "otf/otf2_errors.h"
#include "otf/stage.h"

enum { TR_NOTE_WINDOW = 1024, TR_SHORT_NOTE = 1024 };

typedef struct {
    char *text;
    OTF2_StringRef ref;
} tr_recent_note;

/* Holds the texts until the definitions are written. Zeros and a `stage` are an empty spool. */
typedef struct {
    const tr_stage *stage;
    uint32_t count;
    uint64_t size;     /* of all the texts, with a null after each */
    tr_packer pending; /* the newest texts; the others are in the file */
    int fd;            /* valid if there are others */
    bool has_file;
    tr_recent_note recent[TR_NOTE_WINDOW]; /* by hash */
} tr_note_spool;

int tr_note_spool_add(tr_note_spool *spool, const char *text, OTF2_StringRef *ref);
int tr_note_spool_write(tr_note_spool *spool, OTF2_GlobalDefWriter *writer, tr_error_scope *errors);
void tr_note_spool_free(tr_note_spool *spool);

/* Reads the strings a second time, in step with the events. Zeros and an `anchor` start one. */
typedef struct {
    const char *anchor;
    OTF2_Reader *reader;
    OTF2_GlobalDefReader *definitions;
    OTF2_StringRef newest;
    bool out_of_memory;
    tr_recent_note recent[TR_NOTE_WINDOW]; /* by reference */
} tr_note_window;

/* The text, which lasts until the next call, or NULL once the error scope has been told why not. */
const char *tr_note_window_find(tr_note_window *window, OTF2_StringRef ref, tr_error_scope *errors);

/* Needs an error scope too. */
void tr_note_window_free(tr_note_window *window);

#endif
