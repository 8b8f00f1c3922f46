/* The call graph and its statistics, gathered from events as they come. */
#ifndef TR_PROFILE_PROFILE_H
#define TR_PROFILE_PROFILE_H

#include "base/bytes.h"
#include "stream/stream.h"

typedef struct tr_profile tr_profile;

/* Paths beyond `max_paths` are counted under "(other)". `trace` must outlive the profile. */
tr_profile *tr_profile_new(const tr_trace *trace, size_t max_paths);
void tr_profile_free(tr_profile *profile);

/* Adds a lane's next events; lanes may take turns. Ids must be defined and times in order. An end
 * closes the innermost open phase, if any. Of `trace`, this reads only the definitions that the
 * events use and the lane's kind, so another thread may go on defining. */
int tr_profile_fold(tr_profile *profile, uint32_t lane, const tr_event *events, size_t count);

typedef struct {
    uint32_t phase;
    uint64_t since_ns;
} tr_open_phase;

/* What is open on a lane; level 0 is the outermost. */
size_t tr_profile_depth(const tr_profile *profile, uint32_t lane);
tr_open_phase tr_profile_open_phase(const tr_profile *profile, uint32_t lane, size_t level);

/* The whole state, open phases included. Unpacking distrusts its input. */
void tr_profile_pack(const tr_profile *profile, tr_packer *out);
tr_profile *tr_profile_unpack(const tr_trace *trace, size_t max_paths, tr_unpacker *in);

#endif
