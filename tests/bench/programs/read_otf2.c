/* read_otf2 ANCHOR: the least that a reader can do with libotf2. It counts enters and leaves. */
#include <otf2/otf2.h>

#include "bench.h"

enum { MAX_LOCATIONS = 1024 };

static OTF2_LocationRef locations[MAX_LOCATIONS];
static size_t location_count;

static OTF2_CallbackCode note_location(void *data, OTF2_LocationRef location, OTF2_StringRef name,
                                       OTF2_LocationType type, uint64_t events,
                                       OTF2_LocationGroupRef group)
{
    (void)data, (void)name, (void)type, (void)events, (void)group;
    need(location_count < MAX_LOCATIONS, "too many locations");
    locations[location_count++] = location;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode count_event(OTF2_LocationRef location, OTF2_TimeStamp time,
                                     uint64_t position, void *count, OTF2_AttributeList *attributes,
                                     OTF2_RegionRef region)
{
    (void)location, (void)time, (void)position, (void)attributes, (void)region;
    ++*(uint64_t *)count;
    return OTF2_CALLBACK_SUCCESS;
}

static void find_locations(OTF2_Reader *reader)
{
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, note_location);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, NULL);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t read;
    OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &read);
    for (size_t i = 0; i < location_count; i++)
        OTF2_Reader_SelectLocation(reader, locations[i]);
}

int main(int argc, char **argv)
{
    need(argc == 2, "usage: read_otf2 ANCHOR");
    OTF2_Reader *reader = OTF2_Reader_Open(argv[1]);
    need(reader != NULL, "cannot open the archive");
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    find_locations(reader);

    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, count_event);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, count_event);
    OTF2_Reader_OpenEvtFiles(reader);
    uint64_t count = 0, read;
    for (size_t i = 0; i < location_count; i++) {
        OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, locations[i]);
        OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, &count);
        OTF2_Reader_ReadAllLocalEvents(reader, events, &read);
        OTF2_Reader_CloseEvtReader(reader, events);
    }
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_Close(reader);
    printf("events %llu\n", (unsigned long long)count);
    return 0;
}
