/* The definitions that spans and messages need. */
#include <stdlib.h>

#include "base/memory.h"
#include "otf/otf2_definer.h"

static void define_attributes(definer *self)
{
    static const char *const texts[TR_OTF2_ATTRIBUTES][2] = {
        [TR_OTF2_ID_ATTRIBUTE] = {"tracer:id", "Of a span or a message"},
        [TR_OTF2_PATH_ATTRIBUTE] = {"tracer:path", "The span's calling context, if not 0"},
        [TR_OTF2_PARENT_ATTRIBUTE] = {"tracer:parent", "The id of the span's parent"},
        [TR_OTF2_BYTES_ATTRIBUTE] = {"tracer:bytes", "Of a message that lacks its other end"},
        [TR_OTF2_CLIPPED_ATTRIBUTE] = {"tracer:clipped", "It reaches past a cut in time"},
        [TR_OTF2_STOPPED_ATTRIBUTE] = {"tracer:stopped", "An unfinished run stopped in the span"},
    };
    for (OTF2_AttributeRef ref = TR_OTF2_ID_ATTRIBUTE; ref < TR_OTF2_ATTRIBUTES; ref++)
        WRITE(self, Attribute, ref, string(self, texts[ref][0]), string(self, texts[ref][1]),
              OTF2_TYPE_UINT64);
}

static int define_channels(definer *self)
{
    uint32_t count = self->trace->lanes.count;
    uint64_t *lanes = tr_alloc(count, sizeof *lanes);
    if (!lanes)
        return -1;
    for (uint32_t id = 0; id < count; id++)
        lanes[id] = id;
    WRITE(self, Group, self->group_count++, EMPTY_STRING, OTF2_GROUP_TYPE_COMM_LOCATIONS,
          OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, count, lanes);
    OTF2_GroupRef everyone = self->group_count++;
    WRITE(self, Group, everyone, EMPTY_STRING, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
          OTF2_GROUP_FLAG_NONE, count, lanes);
    free(lanes);
    for (uint32_t id = 0; id < self->trace->channels.count; id++)
        WRITE(self, Comm, id, string(self, tr_channel(self->trace, id)), everyone,
              OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    return 0;
}

int tr_otf2_define_links(definer *self)
{
    define_attributes(self);
    for (uint32_t id = 0; id < self->trace->span_paths.count; id++) {
        const tr_span_path_def *path = tr_span_path(self->trace, id);
        WRITE(self, CallingContext, id, path->phase, OTF2_UNDEFINED_SOURCE_CODE_LOCATION,
              path->parent == TR_NONE ? OTF2_UNDEFINED_CALLING_CONTEXT : path->parent);
    }
    return self->trace->channels.count > 0 ? define_channels(self) : 0;
}
