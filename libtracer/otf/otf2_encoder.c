#include "otf/otf2_encoder.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/os.h"

static int fail_writing(const tr_otf2_encoder *self)
{
    return tr_fail_errno("cannot write %s.otf2", self->base);
}

static int store(void *context, const void *chunk, size_t size)
{
    tr_otf2_encoder *self = context;
    if (size == TR_OTF2_CHUNK)
        tr_os_expect_write(self->fd, self->stored, size);
    if (tr_write_at(self->fd, chunk, size, self->stored) < 0)
        return fail_writing(self);
    self->stored += size;
    return 0;
}

static size_t size_without_padding(const char *chunk)
{
    static const char zeros[1024];
    size_t size = TR_OTF2_CHUNK;
    while (size > 0 && memcmp(chunk + size - sizeof zeros, zeros, sizeof zeros) == 0)
        size -= sizeof zeros;
    while (size > 0 && chunk[size - 1] == 0)
        size--;
    return size;
}

/* A file is its chunks in a row. The last goes without the zeros that follow its end mark. */
static void take_chunk(tr_otf2_archive *archive)
{
    tr_otf2_encoder *self = (tr_otf2_encoder *)archive;
    if (self->ending)
        self->failed = tr_conveyor_drain(self->conveyor, size_without_padding(archive->buffer)) < 0;
    else
        self->failed = tr_conveyor_send(self->conveyor, TR_OTF2_CHUNK) < 0;
    archive->buffer = tr_conveyor_tray(self->conveyor);
}

int tr_otf2_encoder_open(tr_otf2_encoder *self, tr_error_scope *errors)
{
    self->conveyor = tr_conveyor_new(2, TR_OTF2_CHUNK, store, self);
    if (!self->conveyor)
        return -1;
    self->archive.buffer = tr_conveyor_tray(self->conveyor);
    self->archive.take_chunk = take_chunk;
    tr_otf2_archive_open(&self->archive, self->stage->path, errors);
    if (!errors->error)
        tr_errors_ok(errors, OTF2_Archive_OpenEvtFiles(self->archive.handle));
    return 0;
}

int tr_otf2_encoder_begin(tr_otf2_encoder *self, uint32_t location, tr_error_scope *errors)
{
    char name[32];
    snprintf(name, sizeof name, TR_STAGED "/%u.evt", (unsigned)location);
    self->fd = openat(self->stage->fd, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (self->fd < 0)
        return fail_writing(self);
    self->stored = 0;
    self->ending = false;
    self->writer = OTF2_Archive_GetEvtWriter(self->archive.handle, location);
    if (!tr_errors_got(errors, self->writer))
        close(self->fd);
    return 0;
}

int tr_otf2_encoder_end(tr_otf2_encoder *self, tr_error_scope *errors)
{
    self->ending = true;
    tr_errors_ok(errors, OTF2_Archive_CloseEvtWriter(self->archive.handle, self->writer));
    self->writer = NULL;
    int result = tr_conveyor_drain(self->conveyor, 0);
    return tr_close_after(result, self->fd) < 0 && result == 0 ? fail_writing(self) : result;
}

void tr_otf2_encoder_close(tr_otf2_encoder *self, tr_error_scope *errors)
{
    self->archive.discard = true;
    if (self->writer)
        tr_otf2_encoder_end(self, errors);
    tr_otf2_archive_close(&self->archive, errors);
    tr_conveyor_free(self->conveyor);
    self->conveyor = NULL;
}
