/* Linking: the one pass that looks at all lanes together, before any is played.
 *
 * A source has each link on the lane where it happened, knowing nothing of the others. This puts
 * them in one order of time. Spans are repaired, cut to the source's stretch of time, and moved to
 * lanes of their own, which are added to the trace. Each send and receive learns of its other end.
 * The results wait on tapes, so memory follows only the open spans and the messages in flight. */
#ifndef TR_STREAM_LINKING_H
#define TR_STREAM_LINKING_H

#include "stream/source.h"
#include "stream/tape.h"

/* The source's `earlier_links`, if it has any, are a packed tr_spans, a packed tr_messages, and
 * then the links that neither has seen yet: each lane's id plus one, with a count and so many
 * links, and last a 0. This adds its repairs to the source's run. The links must be freed even if
 * it fails. */
int tr_link_lanes(tr_links *links, tr_source *source);

void tr_links_free(tr_links *links);

/* linked_cursor.c: as the source's `open`, but with the results. */
tr_cursor *tr_linked_cursor(const tr_links *links, tr_source *source, const tr_range *range);

#endif
