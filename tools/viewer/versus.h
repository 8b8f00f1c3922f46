/* The page of `tracer view --vs`: the verdict of `tracer diff`, and the call trees of both sides.
 */
#ifndef TOOLS_VIEWER_VERSUS_H
#define TOOLS_VIEWER_VERSUS_H

#include "diff/runs.h"
#include "diff/side.h"
#include "viewer/page.h"

int versus_write(page *out, side sides[SIDES]);

#endif
