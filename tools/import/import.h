/* Chrome JSON (the Trace Event Format) as a source. */
#ifndef TOOLS_IMPORT_IMPORT_H
#define TOOLS_IMPORT_IMPORT_H

#include "stream/source.h"

typedef enum { CHROME_NOT, CHROME_FOREIGN, CHROME_OURS } chrome_form;

/* By the file's first megabyte. */
chrome_form chrome_form_of(const char *path);

/* Reads the whole file, into temporary files. `progress` is as a source's. */
tr_source *chrome_source(const char *path, void (*progress)(double done));

#endif
