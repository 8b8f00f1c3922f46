#include "otf/otf2_annotations.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"

#define SPOOL_FILE TR_STAGED ".notes"

enum {
    SPOOL_BLOCK = 256 << 10,
    MAX_NOTES = INT32_MAX, /* leaves string references for the other definitions */
};

static void forget(tr_recent_note *recent)
{
    for (size_t i = 0; i < TR_NOTE_WINDOW; i++)
        free(recent[i].text);
}

static int spool_failure(const tr_note_spool *spool)
{
    return tr_fail_errno("cannot keep annotations in %s", spool->stage->path);
}

/* The file is a series of blocks of whole texts, each after its size. */
static int spill(tr_note_spool *spool)
{
    if (!spool->has_file) {
        spool->fd = openat(spool->stage->fd, SPOOL_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (spool->fd < 0)
            return spool_failure(spool);
        spool->has_file = true;
    }
    size_t size = spool->pending.size;
    off_t end = lseek(spool->fd, 0, SEEK_END);
    if (end < 0 || tr_write_at(spool->fd, &size, sizeof size, (uint64_t)end) < 0 ||
        tr_write_at(spool->fd, spool->pending.data, size, (uint64_t)end + sizeof size) < 0)
        return spool_failure(spool);
    spool->pending.size = 0;
    return 0;
}

int tr_note_spool_add(tr_note_spool *spool, const char *text, OTF2_StringRef *ref)
{
    size_t size = strlen(text) + 1;
    tr_recent_note *recent = NULL;
    if (size <= TR_SHORT_NOTE) {
        recent = &spool->recent[tr_hash(0, text) % TR_NOTE_WINDOW];
        *ref = recent->ref;
        if (recent->text && spool->count - *ref < TR_NOTE_WINDOW && strcmp(recent->text, text) == 0)
            return 0;
    }
    if (spool->count == MAX_NOTES)
        return tr_fail(
            EOVERFLOW,
            "an OTF2 archive holds at most %d annotations; convert a part, with --from and --until",
            MAX_NOTES);
    tr_pack_bytes(&spool->pending, text, size);
    if (spool->pending.failed)
        return tr_fail_memory();
    spool->size += size;
    *ref = ++spool->count;
    if (recent) {
        free(recent->text);
        *recent = (tr_recent_note){tr_copy(text), *ref};
        if (!recent->text)
            return -1;
    }
    return spool->pending.size < SPOOL_BLOCK ? 0 : spill(spool);
}

static void write_pending(const tr_note_spool *spool, OTF2_GlobalDefWriter *writer,
                          OTF2_StringRef *ref, tr_error_scope *errors)
{
    for (size_t at = 0; at < spool->pending.size && !errors->error;) {
        const char *text = (const char *)spool->pending.data + at;
        tr_errors_ok(errors, OTF2_GlobalDefWriter_WriteString(writer, ++*ref, text));
        at += strlen(text) + 1;
    }
}

/* Brings the block at `offset` back to where it once was, and moves the offset past it. */
static int reload(tr_note_spool *spool, uint64_t *offset)
{
    size_t size;
    errno = EIO;
    if (tr_read_at(spool->fd, &size, sizeof size, *offset) != (ssize_t)sizeof size ||
        size > spool->pending.capacity ||
        tr_read_at(spool->fd, spool->pending.data, size, *offset + sizeof size) != (ssize_t)size)
        return spool_failure(spool);
    spool->pending.size = size;
    *offset += sizeof size + size;
    return 0;
}

int tr_note_spool_write(tr_note_spool *spool, OTF2_GlobalDefWriter *writer, tr_error_scope *errors)
{
    if (spool->has_file && spill(spool) < 0)
        return -1;
    OTF2_StringRef ref = 0;
    for (uint64_t offset = 0; ref < spool->count && !errors->error;) {
        if (spool->has_file && reload(spool, &offset) < 0)
            return -1;
        write_pending(spool, writer, &ref, errors);
    }
    return 0;
}

void tr_note_spool_free(tr_note_spool *spool)
{
    if (spool->has_file)
        close(spool->fd);
    free(spool->pending.data);
    forget(spool->recent);
}

static OTF2_CallbackCode remember(void *data, OTF2_StringRef ref, const char *text)
{
    tr_note_window *window = data;
    tr_recent_note *last = &window->recent[window->newest % TR_NOTE_WINDOW];
    if (last->text && strlen(last->text) >= TR_SHORT_NOTE) {
        free(last->text);
        last->text = NULL;
    }

    tr_recent_note *recent = &window->recent[ref % TR_NOTE_WINDOW];
    free(recent->text);
    *recent = (tr_recent_note){tr_alloc(tr_utf8_clean(NULL, text) + 1, 1), ref};
    if (recent->text)
        tr_utf8_clean(recent->text, text);
    window->out_of_memory |= !recent->text;
    window->newest = ref;
    return OTF2_CALLBACK_SUCCESS;
}

static bool open_window(tr_note_window *window, tr_error_scope *errors)
{
    if (window->reader) /* it has failed before */
        return tr_errors_got(errors, NULL);
    window->reader = OTF2_Reader_Open(window->anchor);
    if (!tr_errors_got(errors, window->reader) ||
        !tr_errors_ok(errors, OTF2_Reader_SetSerialCollectiveCallbacks(window->reader)))
        return false;
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(window->reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    if (tr_errors_got(errors, definitions) && tr_errors_got(errors, callbacks)) {
        OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, remember);
        if (tr_errors_ok(errors, OTF2_GlobalDefReader_SetCallbacks(definitions, callbacks, window)))
            window->definitions = definitions;
    }
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    return window->definitions != NULL;
}

const char *tr_note_window_find(tr_note_window *window, OTF2_StringRef ref, tr_error_scope *errors)
{
    if (!window->definitions && !open_window(window, errors))
        return NULL;
    for (uint64_t read = 1; window->newest < ref && read == 1;)
        if (!tr_errors_ok(errors,
                          OTF2_GlobalDefReader_ReadDefinitions(window->definitions, 1, &read)))
            return NULL;

    const tr_recent_note *recent = &window->recent[ref % TR_NOTE_WINDOW];
    if (recent->text && recent->ref == ref)
        return recent->text;
    tr_errors_ok(errors, window->out_of_memory ? OTF2_ERROR_MEM_FAULT : OTF2_ERROR_INVALID_DATA);
    return NULL;
}

void tr_note_window_free(tr_note_window *window)
{
    if (window->reader)
        OTF2_Reader_Close(window->reader);
    forget(window->recent);
}
