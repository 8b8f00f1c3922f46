/* Writes mapped.otf2 as a parallel tracer would: sparse ids, events that use a location's own ids,
 * and a clock that is 1,000 microseconds behind. */
#include <otf2/otf2.h>

enum { LOCATION = 1 << 20, FIRST = 70, SECOND = 5000, CHUNK = 1 << 20 };

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *writer,
                            bool last)
{
    (void)data, (void)type, (void)location, (void)writer, (void)last;
    return OTF2_FLUSH;
}

static void write_location(OTF2_Archive *archive)
{
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive, LOCATION);
    OTF2_EvtWriter_Enter(events, NULL, 100, 0);
    OTF2_EvtWriter_Leave(events, NULL, 200, 0);
    OTF2_Archive_CloseEvtWriter(archive, events);
    OTF2_Archive_CloseEvtFiles(archive);

    OTF2_Archive_OpenDefFiles(archive);
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(archive, LOCATION);
    OTF2_IdMap *regions = OTF2_IdMap_CreateFromUint32Array(2, (uint32_t[]){SECOND, FIRST}, false);
    OTF2_DefWriter_WriteMappingTable(local, OTF2_MAPPING_REGION, regions);
    OTF2_IdMap_Free(regions);
    OTF2_DefWriter_WriteClockOffset(local, 0, 1000, 0);
    OTF2_DefWriter_WriteClockOffset(local, 300, 1000, 0);
    OTF2_Archive_CloseDefWriter(archive, local);
    OTF2_Archive_CloseDefFiles(archive);
}

static void write_region(OTF2_GlobalDefWriter *global, uint32_t id, const char *name)
{
    OTF2_GlobalDefWriter_WriteString(global, id, name);
    OTF2_GlobalDefWriter_WriteRegion(global, id, id, id, id, OTF2_REGION_ROLE_FUNCTION,
                                     OTF2_PARADIGM_USER, 0, OTF2_UNDEFINED_STRING, 0, 0);
}

int main(void)
{
    OTF2_Archive *archive = OTF2_Archive_Open(".", "mapped", OTF2_FILEMODE_WRITE, CHUNK, CHUNK,
                                              OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    static const OTF2_FlushCallbacks callbacks = {flush, NULL};
    OTF2_Archive_SetFlushCallbacks(archive, &callbacks, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    write_location(archive);

    OTF2_GlobalDefWriter *global = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(global, 1000000, 1000, 300, OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteString(global, 9, "theirs");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(global, 3, 9, 9, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteLocationGroup(global, 4, 9, OTF2_LOCATION_GROUP_TYPE_PROCESS, 3,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocation(global, LOCATION, 9, OTF2_LOCATION_TYPE_CPU_THREAD, 2, 4);
    write_region(global, FIRST, "first");
    write_region(global, SECOND, "second");
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
