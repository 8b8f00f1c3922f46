/* Pieces of what a user typed. None of this depends on the locale. */
#ifndef TR_BASE_SPAN_H
#define TR_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *start;
    size_t length;
} tr_span;

tr_span tr_span_of(const char *text);

/* Without the spaces around it, no-break spaces among them. */
tr_span tr_span_trim(tr_span span);

/* Whether the span spells `word`, which is in lower case, in any case. */
bool tr_span_is(tr_span span, const char *word);

/* Takes what is before the first `separator` off `rest`, and returns it trimmed. Without a
 * separator it takes all, and rest->start becomes NULL. */
tr_span tr_span_cut(tr_span *rest, char separator);

#endif
