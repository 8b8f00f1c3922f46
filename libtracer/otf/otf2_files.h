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

/* What a look at a file of records shows. Zeros are a file that is not there. */
typedef struct {
    uint64_t limit; /* more records than it can hold, since libotf2 may read a cut file for ever */
    bool is_whole;  /* it ends as libotf2 ends a file */
} tr_otf2_file;

/* Of the file BASE + `suffix`. */
tr_otf2_file tr_otf2_examine(const char *base, const char *suffix);

#endif
