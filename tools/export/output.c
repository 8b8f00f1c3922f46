#include "export/output.h"

#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "export/deflater.h"

struct output {
    const char *name;
    tr_outfile file; /* all zeros for standard output */
    FILE *target;
    deflater *gzip;
    FILE *stream;
    int error; /* of the first write that failed */
    char buffer[1 << 16];
};

static void write_target(void *context, const unsigned char *bytes, size_t size)
{
    output *out = context;
    if (!out->error && fwrite(bytes, 1, size, out->target) < size)
        out->error = errno;
}

static ssize_t write_stream(void *context, const char *bytes, size_t size)
{
    output *out = context;
    if (out->gzip)
        deflater_write(out->gzip, bytes, size);
    else
        write_target(out, (const unsigned char *)bytes, size);
    return (ssize_t)size;
}

static int open_streams(output *out, const char *path)
{
    if (strcmp(path, "-") == 0) {
        out->name = "standard output";
        out->target = stdout;
    } else {
        if (tr_make_parents(path) < 0 || tr_outfile_open(&out->file, path) < 0)
            return -1;
        out->name = path;
        out->target = out->file.stream;
    }
    if (tr_ends_with(path, ".gz")) {
        out->gzip = deflater_new(write_target, out);
        if (!out->gzip)
            return -1;
    }
    out->stream = fopencookie(out, "w", (cookie_io_functions_t){.write = write_stream});
    if (!out->stream)
        return tr_fail_memory();
    setvbuf(out->stream, out->buffer, _IOFBF, sizeof out->buffer);
    __fsetlocking(out->stream, FSETLOCKING_BYCALLER);
    return 0;
}

output *output_open(const char *path)
{
    output *out = tr_alloc(1, sizeof *out);
    if (out && open_streams(out, path) < 0) {
        output_free(out);
        return NULL;
    }
    return out;
}

FILE *output_stream(const output *out)
{
    return out->stream;
}

int output_check(const output *out)
{
    if (!out->error)
        return 0;
    errno = out->error;
    return tr_fail_errno("cannot write %s", out->name);
}

int output_commit(output *out)
{
    fflush(out->stream);
    if (out->gzip)
        deflater_finish(out->gzip);
    if (!out->error && fflush(out->target) != 0)
        out->error = errno;
    if (output_check(out) < 0)
        return -1;
    return out->target == stdout ? 0 : tr_outfile_commit(&out->file);
}

void output_free(output *out)
{
    if (!out)
        return;
    if (out->stream) {
        __fpurge(out->stream);
        fclose(out->stream);
    }
    deflater_free(out->gzip);
    tr_outfile_discard(&out->file);
    free(out);
}
