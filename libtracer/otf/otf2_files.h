/* The files of an OTF2 archive: BASE.otf2 (the anchor), BASE.def and the folder BASE. */
#ifndef TR_OTF_OTF2_FILES_H
#define TR_OTF_OTF2_FILES_H

#include <stdint.h>

#include "otf/stage.h"

#define TR_OTF2_STAGE ".otf2.tmp"

/* False if an anchor file of that size claims more properties than it can hold. libotf2 would
 * allocate for them all, and take minutes to give them up. */
bool tr_otf2_anchor_is_plausible(const char *path, uint64_t size);

/* Puts the archive in the stage in the place of the one at `base`. */
int tr_otf2_install(const tr_stage *stage, const char *base);

#endif
