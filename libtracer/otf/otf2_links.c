#include "otf/otf2_links.h"

/* An attribute that would be 0 is left out, but for the id. */
OTF2_ErrorCode tr_otf2_link_attributes(OTF2_AttributeList *list, const tr_event *event)
{
    const tr_link *link = event->link;
    uint64_t values[TR_OTF2_ATTRIBUTES] = {0};
    if (tr_is_message(event->kind) && !tr_has_peer(link)) {
        values[TR_OTF2_BYTES_ATTRIBUTE] = link->message.bytes;
        values[TR_OTF2_CLIPPED_ATTRIBUTE] = link->message.peer_lane == TR_PEER_OUTSIDE;
    } else if (event->kind == TR_SPAN_BEGIN || event->kind == TR_SPAN_END) {
        values[TR_OTF2_PATH_ATTRIBUTE] = event->id;
        values[TR_OTF2_PARENT_ATTRIBUTE] = event->kind == TR_SPAN_BEGIN ? link->parent : 0;
        values[TR_OTF2_CLIPPED_ATTRIBUTE] = !!(link->flags & TR_SPAN_CLIPPED);
        values[TR_OTF2_STOPPED_ATTRIBUTE] = !!(link->flags & TR_SPAN_STOPPED);
    }
    OTF2_ErrorCode result = OTF2_AttributeList_AddUint64(list, TR_OTF2_ID_ATTRIBUTE, link->id);
    for (OTF2_AttributeRef ref = 0; ref < TR_OTF2_ATTRIBUTES && !result; ref++)
        if (values[ref] != 0)
            result = OTF2_AttributeList_AddUint64(list, ref, values[ref]);
    return result;
}

bool tr_otf2_link_of(const OTF2_AttributeList *list, tr_event_kind kind, tr_link *link,
                     uint64_t *path)
{
    uint64_t values[TR_OTF2_ATTRIBUTES] = {0};
    bool has_id = false;
    for (uint32_t i = OTF2_AttributeList_GetNumberOfElements(list); i-- > 0;) {
        OTF2_AttributeRef ref;
        OTF2_Type type;
        OTF2_AttributeValue value;
        if (OTF2_AttributeList_GetAttributeByIndex(list, i, &ref, &type, &value) ||
            ref >= TR_OTF2_ATTRIBUTES || type != OTF2_TYPE_UINT64)
            continue;
        values[ref] = value.uint64;
        has_id |= ref == TR_OTF2_ID_ATTRIBUTE;
    }
    *link = (tr_link){.id = values[TR_OTF2_ID_ATTRIBUTE]};
    *path = values[TR_OTF2_PATH_ATTRIBUTE];
    if (tr_is_message(kind)) {
        link->message.bytes = values[TR_OTF2_BYTES_ATTRIBUTE];
        link->message.peer_lane =
            values[TR_OTF2_CLIPPED_ATTRIBUTE] ? TR_PEER_OUTSIDE : TR_PEER_MISSING;
    } else {
        link->parent = values[TR_OTF2_PARENT_ATTRIBUTE];
        link->flags = (values[TR_OTF2_CLIPPED_ATTRIBUTE] ? TR_SPAN_CLIPPED : 0) |
                      (values[TR_OTF2_STOPPED_ATTRIBUTE] ? TR_SPAN_STOPPED : 0);
    }
    return has_id;
}
