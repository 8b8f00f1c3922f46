#include "base/span.h"

#include <string.h>

#include "base/numbers.h"

static const char *const spaces[] = {" ", "\t", "\r", "\n", "\u00a0", "\ufeff"};

tr_span tr_span_of(const char *text)
{
    return (tr_span){text, strlen(text)};
}

/* The length of the space that the span begins or ends with, or 0. */
static size_t space_at(tr_span span, bool end)
{
    for (size_t i = 0; i < TR_COUNT(spaces); i++) {
        size_t length = strlen(spaces[i]);
        if (length <= span.length &&
            memcmp(span.start + (end ? span.length - length : 0), spaces[i], length) == 0)
            return length;
    }
    return 0;
}

tr_span tr_span_trim(tr_span span)
{
    for (size_t length; (length = space_at(span, false)) > 0;)
        span = (tr_span){span.start + length, span.length - length};
    for (size_t length; (length = space_at(span, true)) > 0;)
        span.length -= length;
    return span;
}

bool tr_span_is(tr_span span, const char *word)
{
    if (span.length != strlen(word))
        return false;
    for (size_t i = 0; i < span.length; i++) {
        bool upper = span.start[i] >= 'A' && span.start[i] <= 'Z';
        if (span.start[i] + (upper ? 'a' - 'A' : 0) != word[i])
            return false;
    }
    return true;
}

tr_span tr_span_cut(tr_span *rest, char separator)
{
    const char *found = memchr(rest->start, separator, rest->length);
    tr_span piece = {rest->start, found ? (size_t)(found - rest->start) : rest->length};
    *rest = found ? (tr_span){found + 1, rest->length - piece.length - 1} : (tr_span){0};
    return tr_span_trim(piece);
}
