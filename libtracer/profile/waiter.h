/* Folding a lane that calls MPI, and finding in each call the time that it waited for another
 * process to arrive: from the call's begin until the last of those that it needed had. */
#ifndef TR_PROFILE_WAITER_H
#define TR_PROFILE_WAITER_H

#include "profile/delays.h"
#include "profile/profile.h"

typedef struct tr_waiter tr_waiter;

/* For a whole lane. The waits go to the part's paths, and with the lane's work to `delays`. */
tr_waiter *tr_waiter_new(tr_part *part, tr_delays *delays);
void tr_waiter_free(tr_waiter *waiter);

/* In place of tr_part_fold. */
int tr_waiter_fold(tr_waiter *waiter, const tr_event *events, size_t count);
int tr_waiter_finish(tr_waiter *waiter);

#endif
