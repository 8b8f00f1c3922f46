/* Any bytes, as Chrome JSON. What is read must also play into a report. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "import/import.h"
#include "profile/summary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    int fd = memfd_create("input", 0);
    if (fd < 0 || tr_write_at(fd, data, size, 0) < 0)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    tr_source *source = chrome_source(path, NULL);
    if (source)
        tr_summary_free(tr_summarize_source(source));
    tr_source_free(source);
    close(fd);
    return 0;
}
