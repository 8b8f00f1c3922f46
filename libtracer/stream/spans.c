#include "stream/spans.h"

static tr_open_span *parent_of(const tr_spans *spans, const tr_open_span *span)
{
    return span->parent ? tr_pending_find(&spans->open, span->entry.scope, span->parent) : NULL;
}

tr_open_span *tr_spans_begin(tr_spans *spans, uint32_t process, uint32_t lane,
                             const tr_event *begin)
{
    const tr_link *link = begin->link;
    tr_open_span *span = tr_pending_add(&spans->open, process, link->id, sizeof *span);
    if (!span)
        return NULL;
    span->parent = link->parent;
    span->since_ns = spans->now_ns;
    span->covered_ns = span->children = span->row = 0;
    span->path = begin->id;
    span->lane = lane;
    span->flags = link->flags & TR_SPAN_CLIPPED;
    tr_open_span *parent = parent_of(spans, span);
    if (parent && parent->children++ == 0)
        parent->covered_ns -= spans->now_ns;
    return span;
}

void tr_span_restart(const tr_spans *spans, tr_open_span *span)
{
    span->since_ns = spans->now_ns;
    span->covered_ns = span->children > 0 ? -spans->now_ns : 0;
}

void tr_spans_end(tr_spans *spans, tr_open_span *span)
{
    tr_open_span *parent = parent_of(spans, span);
    if (parent && parent->children > 0 && --parent->children == 0)
        parent->covered_ns += spans->now_ns;
    tr_pending_remove(&spans->open, &span->entry);
}

void tr_spans_pack(const tr_spans *spans, tr_packer *out)
{
    tr_pack(out, spans->now_ns);
    tr_pack(out, spans->open.count);
    for (const tr_open_span *span = tr_oldest_span(spans); span; span = tr_next_span(span)) {
        tr_pack(out, span->path);
        tr_pack(out, span->lane);
        tr_pack(out, span->entry.id);
        tr_pack(out, span->parent);
        tr_pack(out, spans->now_ns - span->since_ns);
        tr_pack(out, tr_span_link(spans, span).covered_ns);
    }
}

int tr_spans_unpack(tr_spans *spans, const tr_trace *trace, tr_unpacker *in)
{
    spans->now_ns = tr_unpack(in);
    for (size_t left = tr_unpack_count(in); left > 0; left--) {
        tr_link link = {0};
        tr_event begin = {.id = (uint32_t)tr_unpack_below(in, trace->span_paths.count),
                          .link = &link};
        uint32_t lane = (uint32_t)tr_unpack_below(in, trace->lanes.count);
        link.id = tr_unpack(in);
        link.parent = tr_unpack(in);
        if (in->failed)
            break;
        tr_open_span *span = tr_spans_begin(spans, 0, lane, &begin);
        if (!span)
            return -1;
        span->since_ns -= tr_unpack_below(in, spans->now_ns + 1);
        span->covered_ns = tr_unpack(in);
    }
    return 0;
}
