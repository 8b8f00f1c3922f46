/* In place of the reader of Chrome JSON, in a build without its parser. */
#include <errno.h>

#include "base/error.h"
#include "import/import.h"

tr_source *chrome_source(const char *path, void (*progress)(double done))
{
    (void)progress;
    tr_fail(ENOTSUP,
            "cannot read the Chrome JSON %s: this tracer was built without yajl; install it "
            "(Debian: libyajl-dev) and build again",
            path);
    return NULL;
}
