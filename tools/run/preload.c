#include "run/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"

#define LIBRARY "libtracer-mpi.so.1"

/* Where the loader finds it, or else where it was to be installed. The caller frees the path. */
static char *find_library(void)
{
    void *handle = dlopen(LIBRARY, RTLD_LAZY);
    handle = handle ? handle : dlopen(LIBDIR "/" LIBRARY, RTLD_LAZY);
    Dl_info found;
    if (handle && dladdr(dlsym(handle, "MPI_Init"), &found))
        return tr_path_absolute(found.dli_fname);
    tr_fail(ENOENT, "--mpi needs " LIBRARY ", which is not in " LIBDIR "; install MPI's headers "
                    "(Debian: libopenmpi-dev or libmpich-dev), and build libtracer again");
    return NULL;
}

int preload_mpi(void)
{
    char *path = find_library();
    if (!path)
        return -1;
    /* LD_PRELOAD cannot hold such a path, but then the loader's own search may do. */
    const char *name = strpbrk(path, " :") ? LIBRARY : path, *before = getenv("LD_PRELOAD");
    char *list = before && *before ? tr_format("%s:%s", before, name) : tr_copy(name);
    int result = !list ? -1 : setenv("LD_PRELOAD", list, 1) < 0 ? tr_fail_memory() : 0;
    free(list);
    free(path);
    return result;
}
