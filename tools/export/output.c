#include "export/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "export/deflater.h"

enum { FLUSH_SIZE = 1 << 16 };

struct output {
    const char *name;
    tr_outfile file; /* all zeros for standard output */
    FILE *target;
    deflater *gzip;
    int error; /* of the first write that failed */

    FILE *stream; /* in memory, since stdio has no portable way to put a compressor behind it */
    char *pending;
    size_t pending_size;
};

static void write_target(void *context, const unsigned char *bytes, size_t size)
{
    output *out = context;
    if (!out->error && fwrite(bytes, 1, size, out->target) < size)
        out->error = errno;
}

static void write_pending(output *out)
{
    size_t size = (size_t)ftello(out->stream);
    if (fflush(out->stream) != 0 || ferror(out->stream))
        out->error = ENOMEM;
    else if (out->gzip)
        deflater_write(out->gzip, out->pending, size);
    else
        write_target(out, (const unsigned char *)out->pending, size);
    rewind(out->stream);
}

static int check(const output *out)
{
    if (!out->error)
        return 0;
    errno = out->error;
    return tr_fail_errno("cannot write %s", out->name);
}

static int open_streams(output *out, const char *path)
{
    if (strcmp(path, "-") == 0) {
        out->name = "standard output";
        out->target = stdout;
    } else {
        if (tr_make_parents(path) < 0 || tr_outfile_open(&out->file, path) < 0)
            return errno == EISDIR ? tr_fail(EISDIR, "%s is a folder; give -o a file name", path)
                                   : -1;
        out->name = path;
        out->target = out->file.stream;
    }
    if (tr_ends_with(path, ".gz")) {
        out->gzip = deflater_new(write_target, out);
        if (!out->gzip)
            return -1;
    }
    out->stream = open_memstream(&out->pending, &out->pending_size);
    return out->stream ? 0 : tr_fail_memory();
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

int output_flush(output *out)
{
    if (ftello(out->stream) >= FLUSH_SIZE)
        write_pending(out);
    return check(out);
}

int output_commit(output *out)
{
    write_pending(out);
    if (out->gzip)
        deflater_finish(out->gzip);
    if (!out->error && fflush(out->target) != 0)
        out->error = errno;
    if (check(out) < 0)
        return -1;
    return out->target == stdout ? 0 : tr_outfile_commit(&out->file);
}

void output_free(output *out)
{
    if (!out)
        return;
    if (out->stream)
        fclose(out->stream);
    free(out->pending);
    deflater_free(out->gzip);
    tr_outfile_discard(&out->file);
    free(out);
}
