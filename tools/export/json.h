/* The pieces of JSON that exports write once an event, where printf would be most of the cost. */
#ifndef TOOLS_EXPORT_JSON_H
#define TOOLS_EXPORT_JSON_H

#include <stdint.h>
#include <stdio.h>

#include "base/text.h"

static inline void json_number(FILE *out, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    fwrite(digits + first, 1, sizeof digits - first, out);
}

/* `lead` is JSON as it stands, such as a comma and a key; `text` follows it as a string. Most
 * texts need no escapes, and are copied in one piece. */
static inline void json_text(FILE *out, const char *lead, const char *text)
{
    size_t plain = 0;
    while (text[plain] >= ' ' && text[plain] <= '~' && text[plain] != '"' && text[plain] != '\\')
        plain++;
    fputs(lead, out);
    if (text[plain] != '\0') {
        tr_put_json(out, text);
        return;
    }
    putc_unlocked('"', out);
    fwrite(text, 1, plain, out);
    putc_unlocked('"', out);
}

#endif
