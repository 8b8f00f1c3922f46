/* Hearing libotf2's errors. It tells of some only through its process-wide callback, and prints
 * them if there is none, so every call into it is made under a watch. */
#ifndef TR_OTF_OTF2_WATCH_H
#define TR_OTF_OTF2_WATCH_H

#include <otf2/otf2.h>
#include <stdbool.h>

/* The first error on one thread between a begin and its end. Watches may nest. */
typedef struct tr_watch {
    struct tr_watch *outer;
    OTF2_ErrorCode error;
    int code; /* the errno that goes with it, or 0 if the system is not the cause */
} tr_watch;

void tr_watch_begin(tr_watch *watch);

/* Notes what a call returned, and tells whether all has gone well so far. */
bool tr_watch_ok(tr_watch *watch, OTF2_ErrorCode result);

/* The same for a call that returns a handle. */
bool tr_watch_got(tr_watch *watch, const void *handle);

void tr_watch_end(const tr_watch *watch);

/* Ends the watch. If it heard an error, fails with "cannot VERB PATH.otf2" and the cause. */
int tr_watch_verdict(const tr_watch *watch, const char *verb, const char *base);

#endif
