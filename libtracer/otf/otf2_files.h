/* The files of an OTF2 archive: BASE.otf2 (the anchor), BASE.def and the folder BASE. */
#ifndef TR_OTF_OTF2_FILES_H
#define TR_OTF_OTF2_FILES_H

#include "otf/stage.h"

#define TR_OTF2_STAGE ".otf2.tmp"

/* Puts the archive in the stage in the place of the one at `base`. */
int tr_otf2_install(const tr_stage *stage, const char *base);

#endif
