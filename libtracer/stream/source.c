#include "stream/source.h"

#include <errno.h>
#include <string.h>

int tr_source_add_point(tr_source *source, uint32_t lane, tr_seek_point point)
{
    tr_arena *arena = &source->trace.arena;
    if (!source->seek_tables)
        source->seek_tables =
            tr_arena_alloc(arena, source->trace.lanes.count * sizeof(tr_seek_table));
    if (!source->seek_tables)
        return -1;
    tr_seek_table *table = &source->seek_tables[lane];
    if (table->count > 0 && point.ns < table->points[table->count - 1].ns)
        return 0;

    size_t size = (size_t)(point.state.end - point.state.next);
    void *copy = tr_arena_alloc(arena, size | 1);
    if (!copy || TR_ARENA_RESERVE(arena, table->points, table->capacity, table->count + 1) < 0)
        return -1;
    if (size > 0)
        memcpy(copy, point.state.next, size);
    point.state = tr_unpacker_of(copy, size);
    table->points[table->count++] = point;
    return 0;
}

void tr_cursor_free(tr_cursor *cursor)
{
    int saved = errno;
    if (cursor)
        cursor->destroy(cursor);
    errno = saved;
}

void tr_source_free(tr_source *source)
{
    if (!source)
        return;
    int saved = errno;
    tr_arena definitions = source->trace.arena;
    source->destroy(source);
    tr_arena_free(&definitions);
    errno = saved;
}
