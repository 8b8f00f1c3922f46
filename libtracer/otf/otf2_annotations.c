#include "otf/otf2_annotations.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    SHORT_TEXT = 1024,
    MAX_TEXTS = INT32_MAX, /* leaves string references for the other definitions */
};

typedef struct {
    uint64_t offset, size;
} text_place;

int tr_annotation_texts_add(tr_annotation_texts *self, const char *text)
{
    if (self->count == MAX_TEXTS)
        return tr_fail(
            EOVERFLOW,
            "an OTF2 archive holds at most %d annotations; convert a part, with --from and --until",
            MAX_TEXTS);
    text_place place = {tr_spool_size(&self->texts), strlen(text) + 1};
    if (tr_spool_add(&self->texts, text, place.size) < 0 ||
        tr_spool_add(&self->places, &place, sizeof place) < 0)
        return -1;
    self->count++;
    return 0;
}

uint32_t tr_annotation_texts_intern(tr_annotation_texts *self, const char *text)
{
    if (strlen(text) >= SHORT_TEXT)
        return tr_annotation_texts_add(self, text) < 0 ? 0 : self->count;
    size_t slot = tr_hash(0, text) % TR_RECENT_TEXTS;
    if (self->recent[slot].text && strcmp(self->recent[slot].text, text) == 0)
        return self->recent[slot].ref;
    if (tr_annotation_texts_add(self, text) < 0)
        return 0;
    free(self->recent[slot].text);
    self->recent[slot].text = tr_copy(text);
    self->recent[slot].ref = self->count;
    return self->recent[slot].text ? self->count : 0;
}

void tr_annotation_texts_free(tr_annotation_texts *self)
{
    tr_spool_free(&self->texts);
    tr_spool_free(&self->places);
    for (size_t slot = 0; slot < TR_RECENT_TEXTS; slot++)
        free(self->recent[slot].text);
}

const char *tr_annotation_text(const tr_annotation_texts *self, tr_annotation_buffers *buffers,
                               uint32_t ref)
{
    text_place place;
    const void *bytes = tr_spool_read(&self->places, &buffers->places,
                                      (ref - 1) * (uint64_t)sizeof place, sizeof place);
    if (!bytes)
        return NULL;
    memcpy(&place, bytes, sizeof place);
    return tr_spool_read(&self->texts, &buffers->texts, place.offset, place.size);
}

void tr_annotation_buffers_free(tr_annotation_buffers *buffers)
{
    free(buffers->texts.bytes.data);
    free(buffers->places.bytes.data);
}
