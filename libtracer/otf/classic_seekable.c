/* libotf's reader looks at the end of a stream, with inflateSync, and then returns to its start.
 * Since zlib 1.2.12 that sync leaves it expecting raw deflate for good, so the zlib header is then
 * an error. So a stream gets an opening that is valid both ways, and means only a line of noise and
 * blank lines, which the reader skips on its way to the first timestamp. */
#include "otf/classic_seekable.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"

enum {
    UNSYNCED_SIZE = 4096, /* the reader takes a file up to this size from its start */
    ZLIB_HEADER = 2,
    BLANK_LINES = 0x2d1,
};

/* As zlib: a header (2 bytes), a block of two literals (5), and the lengths of a stored block of
 * the blank lines (4). As raw deflate: the head of one stored block (5) that holds all the rest. */
static const unsigned char opening[] = {0x08, 0xd7, 0x02, 0x28, 0xfd, 0x00,
                                        0x00, 0xd1, 0x02, 0x2e, 0xfd};

static int copy_with_opening(int from, int to)
{
    char block[16 << 10];
    memcpy(block, opening, sizeof opening);
    memset(block + sizeof opening, '\n', BLANK_LINES);
    ssize_t size = sizeof opening + BLANK_LINES;
    for (uint64_t in = ZLIB_HEADER, out = 0; size > 0; in += (uint64_t)size) {
        if (tr_write_at(to, block, (size_t)size, out) < 0)
            return -1;
        out += (uint64_t)size;
        size = tr_read_at(from, block, sizeof block, in);
    }
    return (int)size;
}

int tr_otf_make_seekable(int folder, const char *name)
{
    struct stat status;
    if (fstatat(folder, name, &status, 0) < 0)
        return -1;
    if (status.st_size <= UNSYNCED_SIZE)
        return 0;
    int from = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return -1;
    char copy[64]; /* named for its stream, since other threads are at other streams */
    snprintf(copy, sizeof copy, "%s.copy", name);
    int to = openat(folder, copy, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int result =
        tr_close_after(to < 0 ? -1 : tr_close_after(copy_with_opening(from, to), to), from);
    return result < 0 ? -1 : renameat(folder, copy, folder, name);
}
