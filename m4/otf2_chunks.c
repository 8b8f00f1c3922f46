/* Run by configure: whether libotf2's chunks of events are as libtracer/otf/otf2_encoder.c expects.
 *
 * It has libotf2 write an archive of four events. Then it replaces the event file with two chunks
 * of two events each, encoded apart in memory and joined by hand, and has libotf2 read and seek
 * that. */
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : exit(EXIT_FAILURE))

enum { CHUNK = OTF2_CHUNK_SIZE_MIN };

static unsigned char chunks[3][CHUNK]; /* one for each location, and one for all else */

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *writer,
                            bool final)
{
    (void)data, (void)type, (void)location, (void)writer, (void) final;
    return OTF2_FLUSH;
}

static void *lend(void *data, OTF2_FileType type, OTF2_LocationRef location, void **loan,
                  uint64_t size)
{
    (void)data, (void)loan, (void)size;
    return memset(chunks[type == OTF2_FILETYPE_EVENTS ? location : 2], 0xff, CHUNK);
}

static void take_back(void *data, OTF2_FileType type, OTF2_LocationRef location, void **loan,
                      bool final)
{
    (void)data, (void)type, (void)location, (void)loan, (void) final;
}

static OTF2_Archive *open_archive(OTF2_FileSubstrate substrate)
{
    static const OTF2_FlushCallbacks flushing = {flush, NULL};
    static const OTF2_MemoryCallbacks memory = {lend, take_back};
    OTF2_Archive *archive = OTF2_Archive_Open("conftest.dir", "t", OTF2_FILEMODE_WRITE, CHUNK,
                                              CHUNK, substrate, OTF2_COMPRESSION_NONE);
    REQUIRE(archive && !OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL));
    REQUIRE(substrate == OTF2_SUBSTRATE_POSIX ||
            !OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL));
    REQUIRE(!OTF2_Archive_SetSerialCollectiveCallbacks(archive) &&
            !OTF2_Archive_OpenEvtFiles(archive));
    return archive;
}

/* Each event's time is its number. */
static void write_events(OTF2_Archive *archive, OTF2_LocationRef location, uint64_t first,
                         uint64_t last)
{
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, location);
    for (uint64_t time = first; time <= last; time++)
        REQUIRE(!OTF2_EvtWriter_Enter(writer, NULL, time, 0));
    REQUIRE(!OTF2_Archive_CloseEvtWriter(archive, writer));
}

static size_t size_without_padding(const unsigned char *chunk)
{
    size_t size = CHUNK;
    while (size > 0 && chunk[size - 1] == 0)
        size--;
    REQUIRE(size > 2 && size < 100);
    return size;
}

static void join_chunks(void)
{
    uint64_t numbers[2];
    memcpy(numbers, chunks[1] + 2, sizeof numbers);
    REQUIRE(numbers[0] == 1 && numbers[1] == 2);
    numbers[0] += 2;
    numbers[1] += 2;
    memcpy(chunks[1] + 2, numbers, sizeof numbers);
    memset(chunks[0] + size_without_padding(chunks[0]) - 2, 0, 2);

    FILE *file = fopen("conftest.dir/t/0.evt", "wb");
    REQUIRE(file && fwrite(chunks, CHUNK + size_without_padding(chunks[1]), 1, file) == 1 &&
            fclose(file) == 0);
}

static OTF2_CallbackCode on_enter(OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position,
                                  void *data, OTF2_AttributeList *attributes, OTF2_RegionRef region)
{
    (void)location, (void)data, (void)attributes, (void)region;
    REQUIRE(time == position);
    return OTF2_CALLBACK_SUCCESS;
}

static void read_from(uint64_t first)
{
    uint64_t count = 0;
    OTF2_Reader *archive = OTF2_Reader_Open("conftest.dir/t.otf2");
    REQUIRE(archive && !OTF2_Reader_SetSerialCollectiveCallbacks(archive));
    REQUIRE(!OTF2_Reader_SelectLocation(archive, 0) && !OTF2_Reader_OpenEvtFiles(archive));
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(archive, 0);
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    REQUIRE(reader && !OTF2_EvtReader_SetCallbacks(reader, callbacks, NULL));
    REQUIRE(first == 1 || !OTF2_EvtReader_Seek(reader, first));
    REQUIRE(!OTF2_EvtReader_ReadEvents(reader, 10, &count) && count == 5 - first);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_Close(archive);
}

int main(void)
{
    OTF2_Archive *archive = open_archive(OTF2_SUBSTRATE_POSIX);
    write_events(archive, 0, 1, 4);
    REQUIRE(!OTF2_Archive_Close(archive));

    archive = open_archive(OTF2_SUBSTRATE_NONE);
    write_events(archive, 0, 1, 2);
    write_events(archive, 1, 3, 4);
    REQUIRE(!OTF2_Archive_Close(archive));

    join_chunks();
    read_from(1);
    read_from(4);
    return EXIT_SUCCESS;
}
