/* An archive that libotf2 writes through one buffer of ours, file after file. Left to itself it
 * would keep 128 MiB for each. All of this needs an error scope. */
#ifndef TR_OTF_OTF2_ARCHIVE_H
#define TR_OTF_OTF2_ARCHIVE_H

#include "otf/otf2_errors.h"

/* libotf2 copies smaller chunks to a buffer of this size, and frees that twice if writing it fails.
 * So only a file that is sure to fit one may have small chunks. */
enum { TR_OTF2_CHUNK = 4 << 20 };

typedef struct tr_otf2_archive tr_otf2_archive;
struct tr_otf2_archive {
    OTF2_Archive *handle;
    void *buffer; /* the owner's, of TR_OTF2_CHUNK bytes */
    bool lent;
    bool discard; /* it is given up: write nothing more */

    /* If set, libotf2 writes no file, and this is called when `buffer` holds a chunk of events. */
    void (*take_chunk)(tr_otf2_archive *archive);
};

/* Of TR_STAGED in `folder`. The size of its definitions' chunks is left unset. */
void tr_otf2_archive_open(tr_otf2_archive *archive, const char *folder, tr_error_scope *errors);

/* Does nothing if it is not open. */
void tr_otf2_archive_close(tr_otf2_archive *archive, tr_error_scope *errors);

#endif
