/* The page: the viewer's own markup, style and code, and then blobs of data, each gzip in base64.
 * The last is the index, and the others are tiles. Those of a folder are in scripts beside the
 * page. */
#ifndef TOOLS_VIEWER_PAGE_H
#define TOOLS_VIEWER_PAGE_H

#include <stdbool.h>

#include "base/bytes.h"
#include "export/output.h"

typedef struct {
    output *html;
    char *folder; /* of the scripts; NULL for a single file */
    uint32_t blob_count;

    /* Of a folder. */
    char *staged;   /* where the scripts are, until the page is whole */
    output *script; /* the open one, or NULL */
    char
        script_stem[32]; /* of their names; it is new each time, so no page takes another's tiles */
    size_t script_size;
    uint32_t *first_blobs; /* of each script */
    size_t script_count, script_capacity;
} page;

/* A path that ends in a slash is a folder. The page must be freed even if this fails. */
int page_open(page *self, const char *path);

/* Returns the blob's number, from 1, or 0 on failure. */
uint32_t page_add_blob(page *self, const void *gzip, size_t size);

/* `kind` is "trace" or "comparison". The page then takes the place of what was at its path. */
int page_finish(page *self, const char *kind, const tr_packer *index);

void page_free(page *self);

/* Whether the file at `path` is a page of ours. */
bool page_is_at(const char *path);

/* Made from page/ at build time, by embed.sh. */
extern const unsigned char page_shell[];
extern const size_t page_shell_size;

#endif
