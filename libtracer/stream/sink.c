#include "stream/sink.h"

#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"

int tr_sink_start(tr_sink *sink, const tr_trace *trace)
{
    return sink->start ? sink->start(sink, trace) : 0;
}

int tr_sink_finish(tr_sink *sink)
{
    return sink->finish ? sink->finish(sink) : 0;
}

int tr_writer_end(tr_writer *writer)
{
    return writer->end ? writer->end(writer) : 0;
}

int tr_writer_commit(tr_writer *writer)
{
    return writer->commit ? writer->commit(writer) : 0;
}

void tr_writer_free(tr_writer *writer)
{
    int saved = errno;
    if (writer && writer->destroy)
        writer->destroy(writer);
    errno = saved;
}

void tr_sink_free(tr_sink *sink)
{
    int saved = errno;
    if (sink && sink->destroy)
        sink->destroy(sink);
    errno = saved;
}

void tr_destroy_plain_writer(tr_writer *writer)
{
    free(writer);
}

static int end_next(tr_writer *writer)
{
    return tr_writer_end(((tr_filter_writer *)writer)->next);
}

static int commit_next(tr_writer *writer)
{
    return tr_writer_commit(((tr_filter_writer *)writer)->next);
}

static void destroy_with_next(tr_writer *writer)
{
    tr_writer_free(((tr_filter_writer *)writer)->next);
    free(writer);
}

tr_writer *tr_filter_writer_new(tr_writer *next,
                                int (*write)(tr_writer *, const tr_event *, size_t), size_t size)
{
    tr_filter_writer *self = next ? tr_alloc(1, size) : NULL;
    if (!self) {
        tr_writer_free(next);
        return NULL;
    }
    *self = (tr_filter_writer){{write, end_next, commit_next, destroy_with_next}, next};
    return &self->writer;
}
