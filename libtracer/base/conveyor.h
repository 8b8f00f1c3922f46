/* A ring of trays, which one thread fills and a second empties, in order. The second starts with
 * the first tray that is sent, so a small job needs none; and if it cannot, the work is only
 * slower. */
#ifndef TR_BASE_CONVEYOR_H
#define TR_BASE_CONVEYOR_H

#include <stddef.h>

typedef struct tr_conveyor tr_conveyor;

/* Once this has failed it is not called again, and each later call below gives that failure. */
typedef int tr_unload(void *context, const void *tray, size_t used);

tr_conveyor *tr_conveyor_new(size_t tray_count, size_t tray_size, tr_unload *unload, void *context);

/* What was sent but not yet unloaded is dropped. Takes NULL. */
void tr_conveyor_free(tr_conveyor *conveyor);

/* The tray to fill. It is another after each send. */
void *tr_conveyor_tray(tr_conveyor *conveyor);

int tr_conveyor_send(tr_conveyor *conveyor, size_t used);

/* As a send, but returns only when everything has been unloaded. `used` may be 0. */
int tr_conveyor_drain(tr_conveyor *conveyor, size_t used);

#endif
