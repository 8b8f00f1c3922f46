/* Reading BASE.profile.json, or what `tracer report --format json` printed. */
#ifndef TOOLS_INPUT_PROFILE_FILE_H
#define TOOLS_INPUT_PROFILE_FILE_H

#include "profile/summary.h"

/* Fails with ENOTSUP in a build without Jansson. */
tr_summary *profile_file_read(const char *path);

#endif
