/* The page of one trace. */
#ifndef TOOLS_VIEWER_CONTENT_H
#define TOOLS_VIEWER_CONTENT_H

#include "profile/summary.h"
#include "viewer/page.h"
#include "viewer/tiles.h"
#include "viewer/timeline.h"

/* What a single file keeps. A folder keeps all. */
enum { FILE_SLICES = 8000000, FILE_BYTES_OF_A_KIND = 4 << 20 };

typedef struct {
    const char *name; /* the trace, as the user called it */
    const tr_summary *summary;
    const tr_trace *trace; /* empty for a profile, like the next two */
    const timeline *drawn;
    tile_set *tiles;
    uint64_t
        left_out[TILE_KINDS]; /* content_write sets these; of slices, only whether it is not 0 */
} page_content;

int content_write(page *out, page_content *content);

/* pack.c: the index, as page/unpack.js reads it. The two change together. */
int content_pack_index(tr_packer *out, const page_content *content, const page *written);

#endif
