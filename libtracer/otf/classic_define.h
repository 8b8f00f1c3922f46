/* The definitions of a classic OTF trace. Its tokens count from 1, so each is an id plus 1. */
#ifndef TR_OTF_CLASSIC_DEFINE_H
#define TR_OTF_CLASSIC_DEFINE_H

#include <otf.h>
#include <stdatomic.h>

#include "stream/trace.h"

enum {
    TR_OTF_NS_PER_TICK = 1000,
    TR_OTF_TEXT_SIZE = (64 << 10) + 1, /* a record must fit its readers' buffers */
};

/* Room for a text as it is written. */
typedef struct {
    char text[TR_OTF_TEXT_SIZE];
} tr_otf_text;

/* `text` cut to fit, after `label` and a colon unless that is NULL. */
const char *tr_otf_fit(tr_otf_text *room, const char *label, const char *text);

/* Each lane is a process with a stream of the same number. Number 1 is the first thread's, and
 * exists even if there is no thread. `main_lane` is that lane, or TR_NONE. */
static inline uint32_t tr_otf_process(uint32_t lane, uint32_t main_lane)
{
    if (lane == main_lane)
        return 1;
    return lane < main_lane ? lane + 2 : lane + 1;
}

/* A failure of libotf shows in errno. */
int tr_otf_define(OTF_WStream *stream, const tr_trace *trace, uint32_t main_lane,
                  const atomic_bool *falls, tr_otf_text *room);

#endif
