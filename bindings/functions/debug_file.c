#include "debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_same_build(Dwfl_Module *module, int fd)
{
    const unsigned char *wanted;
    const void *actual;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &wanted, &address);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool same = elf && length > 0 && dwelf_elf_gnu_build_id(elf, &actual) == length &&
                memcmp(wanted, actual, (size_t)length) == 0;
    elf_end(elf);
    return same;
}

static int open_beside(Dwfl_Module *module, const char *path, const char *folder, const char *link,
                       char **found)
{
    const char *slash = strrchr(path, '/');
    int up_to_name = slash ? (int)(slash - path + 1) : 0;
    char *candidate;
    if (asprintf(&candidate, "%.*s%s%s", up_to_name, path, folder, link) < 0)
        return -1;
    int fd = open(candidate, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && is_same_build(module, fd)) {
        *found = candidate;
        return fd;
    }
    if (fd >= 0)
        close(fd);
    free(candidate);
    return -1;
}

int debug_file_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    const char *path, const char *link, GElf_Word checksum, char **found)
{
    int fd = dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
    if (fd >= 0 || !path || !link)
        return fd;
    fd = open_beside(module, path, "", link, found);
    return fd >= 0 ? fd : open_beside(module, path, ".debug/", link, found);
}
