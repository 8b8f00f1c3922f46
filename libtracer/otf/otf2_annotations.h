/* The texts of annotations, in bounded memory.
 *
 * OTF2 keeps them among the definitions, apart from the events that use them. Ours are the strings
 * from 1 on. They wait here until the definitions are written, or until an event asks for one. */
#ifndef TR_OTF_OTF2_ANNOTATIONS_H
#define TR_OTF_OTF2_ANNOTATIONS_H

#include "base/spool.h"

enum { TR_RECENT_TEXTS = 1024 };

/* Zeros are an empty one. */
typedef struct {
    uint32_t count;
    tr_spool texts;  /* each with its null */
    tr_spool places; /* an offset and a size for each */
    struct {
        char *text;
        uint32_t ref;
    } recent[TR_RECENT_TEXTS]; /* by hash */
} tr_annotation_texts;

/* Its reference is the new count. */
int tr_annotation_texts_add(tr_annotation_texts *texts, const char *text);

/* The same, but a short text that came lately is not added again. Gives 0 on failure. */
uint32_t tr_annotation_texts_intern(tr_annotation_texts *texts, const char *text);

void tr_annotation_texts_free(tr_annotation_texts *texts);

/* What one reader needs. Zeros are a start. */
typedef struct {
    tr_spool_buffer texts, places;
} tr_annotation_buffers;

/* The text with a reference from 1 to the count, which lasts until the next call; or NULL. */
const char *tr_annotation_text(const tr_annotation_texts *texts, tr_annotation_buffers *buffers,
                               uint32_t ref);

void tr_annotation_buffers_free(tr_annotation_buffers *buffers);

#endif
