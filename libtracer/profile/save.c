/* The file BASE.profile.json. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "profile/json.h"

/* 1 for a profile, 0 for nothing at all, and a failure for anything else. */
static int look_at(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT ? 0 : tr_fail_errno("cannot read %s", path);
    char opening[sizeof TR_JSON_OPENING] = "";
    ssize_t size = tr_read_at(fd, opening, sizeof opening - 1, 0);
    close(fd);
    if (size > 0 && strcmp(opening, TR_JSON_OPENING) == 0)
        return 1;
    return tr_fail(EEXIST, "%s is in the way and is not a profile; move it, or choose another base",
                   path);
}

static char *path_of(const char *base)
{
    return tr_format("%s.profile.json", base);
}

int tr_summary_check(const char *base)
{
    char *path = path_of(base);
    int found = path ? look_at(path) : -1;
    free(path);
    return found < 0 ? -1 : 0;
}

int tr_summary_remove(const char *base)
{
    char *path = path_of(base);
    if (!path)
        return -1;
    int status = 0;
    if (look_at(path) == 1 && unlink(path) < 0 && errno != ENOENT)
        status = tr_fail_errno("cannot remove %s", path);
    free(path);
    return status;
}

int tr_summary_save(const tr_summary *summary, const char *base)
{
    char *path = path_of(base);
    tr_outfile file = {0};
    int status = -1;
    if (path && look_at(path) >= 0 && tr_make_parents(path) == 0 &&
        tr_outfile_open(&file, path) == 0) {
        tr_summary_json(file.stream, summary, &(tr_view){0});
        status = tr_outfile_commit(&file);
    }
    free(path);
    return status;
}
