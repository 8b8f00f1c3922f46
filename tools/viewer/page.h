/* The HTML file: the viewer's own markup, style and code, and then the trace. */
#ifndef TOOLS_VIEWER_PAGE_H
#define TOOLS_VIEWER_PAGE_H

#include <stdbool.h>

#include "base/bytes.h"
#include "export/output.h"
#include "profile/summary.h"
#include "viewer/timeline.h"

typedef struct {
    const char *name; /* the trace, as the user called it */
    const tr_summary *summary;
    const tr_trace *trace; /* empty for a profile, like the timeline */
    const timeline *drawn;
    uint64_t origin_ns; /* the page's time 0: the start of the whole trace */
} page_content;

int page_write(output *out, const page_content *content);

/* Whether the file at `path` is one that page_write wrote. */
bool page_is_at(const char *path);

/* The trace as page/unpack.js reads it: the two change together. */
int page_pack(tr_packer *out, const page_content *content);

/* Made from page/ at build time, by embed.sh. */
extern const unsigned char page_shell[];
extern const size_t page_shell_size;

#endif
