#include "export/overwrite.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

int refuse_same_file(const char *path, const char *input)
{
    struct stat first;
    struct stat second;
    if (stat(path, &first) < 0 || stat(input, &second) < 0 || first.st_dev != second.st_dev ||
        first.st_ino != second.st_ino)
        return 0;
    return tr_fail(EEXIST, "%s is the trace that is being read; give -o another name", path);
}

int refuse_trace_file(const char *path)
{
    static const char *const suffixes[] = {".otf2", ".def",     ".evt",
                                           ".otf",  ".journal", ".profile.json"};
    for (size_t i = 0; i < TR_COUNT(suffixes); i++)
        if (tr_ends_with(path, suffixes[i]) && access(path, F_OK) == 0)
            return tr_fail(EEXIST, "%s is part of a trace; give -o another name", path);
    return 0;
}

int refuse_base_of_journal(const char *base)
{
    char *journal = tr_format("%s.journal", base);
    int result = journal ? 0 : -1;
    if (journal && access(journal, F_OK) == 0)
        result = tr_fail(EEXIST,
                         "%s, of a running or crashed program, would hide the new trace; give -o "
                         "another base, or remove that journal",
                         journal);
    free(journal);
    return result;
}
