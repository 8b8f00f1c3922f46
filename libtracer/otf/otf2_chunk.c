#include "otf/otf2_chunk.h"

#include <sys/mman.h>

#include "base/error.h"

/* libotf2 clears the whole chunk for even one event. In small pages, the faults of that would be
 * most of the time that a short run takes to close. */
enum { HUGE_PAGE = 2 << 20, MAPPING_SIZE = TR_OTF2_CHUNK + HUGE_PAGE };

static char *aligned_start(const tr_otf2_chunk *chunk)
{
    return chunk->mapping + -(uintptr_t)chunk->mapping % HUGE_PAGE;
}

int tr_otf2_chunk_map(tr_otf2_chunk *chunk)
{
    void *mapping =
        mmap(NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return tr_fail_memory();
    chunk->mapping = mapping;
#ifdef MADV_HUGEPAGE
    madvise(aligned_start(chunk), TR_OTF2_CHUNK, MADV_HUGEPAGE);
#endif
    return 0;
}

void tr_otf2_chunk_unmap(tr_otf2_chunk *chunk)
{
    if (chunk->mapping)
        munmap(chunk->mapping, MAPPING_SIZE);
}

/* Being refused a second chunk makes libotf2 flush the first and give it back. */
static void *lend(void *data, OTF2_FileType type, OTF2_LocationRef location, void **loan,
                  uint64_t size)
{
    (void)type, (void)location;
    tr_otf2_chunk *chunk = data;
    if (chunk->lent || size > TR_OTF2_CHUNK)
        return NULL;
    chunk->lent = true;
    return *loan = aligned_start(chunk);
}

static void take_back(void *data, OTF2_FileType type, OTF2_LocationRef location, void **loan,
                      bool final)
{
    (void)type, (void)location, (void) final;
    if (*loan)
        ((tr_otf2_chunk *)data)->lent = false;
    *loan = NULL;
}

static OTF2_FlushType before_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *writer, bool final)
{
    (void)type, (void)location, (void)writer, (void) final;
    return ((const tr_otf2_chunk *)data)->discard ? OTF2_NO_FLUSH : OTF2_FLUSH;
}

void tr_otf2_chunk_attach(tr_otf2_chunk *chunk, OTF2_Archive *archive, tr_watch *watch)
{
    static const OTF2_MemoryCallbacks memory = {lend, take_back};
    static const OTF2_FlushCallbacks flush = {before_flush, NULL};
    tr_watch_ok(watch, OTF2_Archive_SetMemoryCallbacks(archive, &memory, chunk));
    tr_watch_ok(watch, OTF2_Archive_SetFlushCallbacks(archive, &flush, chunk));
}
