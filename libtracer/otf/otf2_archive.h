/* An archive that libotf2 is to write. All of this needs an error scope. */
#ifndef TR_OTF_OTF2_ARCHIVE_H
#define TR_OTF_OTF2_ARCHIVE_H

#include <stdatomic.h>

#include "otf/otf2_errors.h"

/* libotf2 copies smaller chunks to a buffer of this size, and frees that twice if writing it fails.
 * So of the files that it writes itself, only one that is sure to fit this may have small chunks.
 */
enum { TR_OTF2_SAFE_CHUNK = 4 << 20 };

/* Zeros are one that is not open. */
typedef struct {
    OTF2_Archive *handle;
    atomic_bool discard; /* it is given up: write nothing more */
} tr_otf2_archive;

/* Of TR_STAGED in `folder`. The size of its definitions' chunks is left unset. With `memory`,
 * libotf2 writes no file, and only fills the chunks that those callbacks give it. Else each file
 * gets one chunk at a time, where libotf2 by itself would keep 128 MiB. */
void tr_otf2_archive_open(tr_otf2_archive *archive, const char *folder, uint64_t event_chunk,
                          const OTF2_MemoryCallbacks *memory, tr_error_scope *errors);

/* Does nothing if it is not open. */
void tr_otf2_archive_close(tr_otf2_archive *archive, tr_error_scope *errors);

#endif
