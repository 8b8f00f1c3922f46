/* The one buffer that libotf2 writes an archive through, file after file. Left to itself it would
 * keep 128 MiB for each. */
#ifndef TR_OTF_OTF2_CHUNK_H
#define TR_OTF_OTF2_CHUNK_H

#include "otf/otf2_watch.h"

/* libotf2 gathers smaller chunks in a buffer of this size, and frees that twice if writing it
 * fails. So only a file that is sure to fit one may have small chunks. */
enum { TR_OTF2_CHUNK = 4 << 20 };

/* Zeros are a chunk that is not yet mapped. */
typedef struct {
    char *mapping;
    bool lent;
    bool discard; /* the archive is given up: write nothing more */
} tr_otf2_chunk;

int tr_otf2_chunk_map(tr_otf2_chunk *chunk);
void tr_otf2_chunk_attach(tr_otf2_chunk *chunk, OTF2_Archive *archive, tr_watch *watch);
void tr_otf2_chunk_unmap(tr_otf2_chunk *chunk);

#endif
