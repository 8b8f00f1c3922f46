/* peer_otf2 PAIRS manual|tuned: libotf2 called in line. "manual" is what its manual shows: the
 * system clock and the default buffers. "tuned" reads the cycle counter, and reuses one chunk. */
#include <otf2/otf2.h>
#include <stdbool.h>
#include <string.h>

#include "bench.h"

enum { EVENT_CHUNK = 1 << 20, DEFINITION_CHUNK = 4 << 20 };

typedef struct {
    void *memory;
    bool granted;
} only_chunk;

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)data, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes the writer flush, and ask again. */
static void *grant_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **state,
                         uint64_t size)
{
    (void)data, (void)type, (void)location;
    only_chunk *chunk = *state;
    if (!chunk) {
        *state = chunk = calloc(1, sizeof *chunk);
        need(chunk && (chunk->memory = malloc(size)), "out of memory");
    }
    if (chunk->granted)
        return NULL;
    chunk->granted = true;
    return chunk->memory;
}

static void take_chunk_back(void *data, OTF2_FileType type, OTF2_LocationRef location, void **state,
                            bool final)
{
    (void)data, (void)type, (void)location;
    only_chunk *chunk = *state;
    if (!chunk)
        return;
    chunk->granted = false;
    if (final) {
        free(chunk->memory);
        free(chunk);
        *state = NULL;
    }
}

static void write_definitions(OTF2_Archive *archive, uint64_t events, uint64_t first, uint64_t last)
{
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, first, last - first,
                                              OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteString(writer, 0, "work");
    OTF2_GlobalDefWriter_WriteRegion(writer, 0, 0, 0, 0, OTF2_REGION_ROLE_FUNCTION,
                                     OTF2_PARADIGM_USER, OTF2_REGION_FLAG_NONE, 0, 0, 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteLocationGroup(writer, 0, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocation(writer, 0, 0, OTF2_LOCATION_TYPE_CPU_THREAD, events, 0);
}

static inline uint64_t timestamp(bool tuned)
{
    return tuned ? cycles() : now_ns();
}

int main(int argc, char **argv)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {grant_chunk, take_chunk_back};
    need(argc == 3, "usage: peer_otf2 PAIRS manual|tuned");
    uint64_t pairs = count_argument(argc, argv, 1);
    bool tuned = strcmp(argv[2], "tuned") == 0;

    uint64_t opened = now_ns(), first = timestamp(tuned);
    OTF2_Archive *archive =
        OTF2_Archive_Open("archive", "trace", OTF2_FILEMODE_WRITE, EVENT_CHUNK, DEFINITION_CHUNK,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    need(archive != NULL, "cannot open the archive");
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    if (tuned)
        OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, 0);

    uint64_t start = now_ns();
    for (uint64_t i = 0; i < pairs; i++) {
        OTF2_EvtWriter_Enter(writer, NULL, timestamp(tuned), 0);
        OTF2_EvtWriter_Leave(writer, NULL, timestamp(tuned), 0);
    }
    print_time("pair_ns", start, pairs);

    uint64_t events = 0;
    OTF2_EvtWriter_GetNumberOfEvents(writer, &events);
    need(events == 2 * pairs, "libotf2 lost events");
    OTF2_Archive_CloseEvtWriter(archive, writer);
    OTF2_Archive_CloseEvtFiles(archive);
    write_definitions(archive, events, first, timestamp(tuned));
    need(OTF2_Archive_Close(archive) == OTF2_SUCCESS, "cannot close the archive");
    print_time("job_ns", opened, pairs);
    return 0;
}
