/* Cutting a text to the room that a format has for it. */
#ifndef TR_OTF_CLIP_H
#define TR_OTF_CLIP_H

#include <string.h>

/* Copies as many whole characters of valid UTF-8 as fit, with a null, and gives their length. */
static inline size_t tr_clip(char *out, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    while (((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    memcpy(out, text, length);
    out[length] = '\0';
    return length;
}

#endif
