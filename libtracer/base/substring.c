#include "base/substring.h"

#include <string.h>

#include "base/numbers.h"

static const char *const spaces[] = {" ", "\t", "\r", "\n", "\u00a0", "\ufeff"};

tr_substring tr_substring_of(const char *text)
{
    return (tr_substring){text, strlen(text)};
}

/* The length of the space that the substring begins or ends with, or 0. */
static size_t space_at(tr_substring substring, bool end)
{
    for (size_t i = 0; i < TR_COUNT(spaces); i++) {
        size_t length = strlen(spaces[i]);
        if (length <= substring.length &&
            memcmp(substring.start + (end ? substring.length - length : 0), spaces[i], length) == 0)
            return length;
    }
    return 0;
}

tr_substring tr_substring_trim(tr_substring substring)
{
    for (size_t length; (length = space_at(substring, false)) > 0;)
        substring = (tr_substring){substring.start + length, substring.length - length};
    for (size_t length; (length = space_at(substring, true)) > 0;)
        substring.length -= length;
    return substring;
}

bool tr_substring_is(tr_substring substring, const char *word)
{
    if (substring.length != strlen(word))
        return false;
    for (size_t i = 0; i < substring.length; i++) {
        bool upper = substring.start[i] >= 'A' && substring.start[i] <= 'Z';
        if (substring.start[i] + (upper ? 'a' - 'A' : 0) != word[i])
            return false;
    }
    return true;
}

tr_substring tr_substring_cut(tr_substring *rest, char separator)
{
    const char *found = memchr(rest->start, separator, rest->length);
    tr_substring piece = {rest->start, found ? (size_t)(found - rest->start) : rest->length};
    *rest = found ? (tr_substring){found + 1, rest->length - piece.length - 1} : (tr_substring){0};
    return tr_substring_trim(piece);
}
