/* Spans and messages as an archive has them; see docs/otf.md. A span's path is the calling context
 * of the same id, a channel the communicator, and a lane's id is its rank in each that is not
 * MPI's. */
#ifndef TR_OTF_OTF2_LINKS_H
#define TR_OTF_OTF2_LINKS_H

#include "otf/otf2_errors.h"
#include "stream/event.h"

/* The references of attributes. Only an archive that has links defines any but the first. */
enum {
    TR_OTF2_RESUMED_ATTRIBUTE,
    TR_OTF2_ID_ATTRIBUTE,
    TR_OTF2_PATH_ATTRIBUTE,
    TR_OTF2_PARENT_ATTRIBUTE,
    TR_OTF2_BYTES_ATTRIBUTE,
    TR_OTF2_CLIPPED_ATTRIBUTE,
    TR_OTF2_STOPPED_ATTRIBUTE,
    TR_OTF2_ATTRIBUTES
};

/* Whether events of that kind may be stored as a parameter of the kind's name. */
static inline bool tr_otf2_has_parameter(tr_event_kind kind)
{
    return tr_is_mark(kind) ||
           (tr_is_link(kind) && kind != TR_SPAN_ANNOTATION && kind != TR_COLLECTIVE);
}

/* Adds what the link's record has no field for. */
OTF2_ErrorCode tr_otf2_link_attributes(OTF2_AttributeList *list, const tr_event *event);

/* The reverse. A span's path is left in `*path`. Gives false for a record that is of no link. */
bool tr_otf2_link_of(const OTF2_AttributeList *list, tr_event_kind kind, tr_link *link,
                     uint64_t *path);

#endif
