#include "objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <tracer.h>
#include <unistd.h>

#include "guard.h"
#include "pool.h"

/* An object as the loader describes it. */
typedef struct {
    uintptr_t bias;
    const char *path;
    const void *head;
} mapping;

static const object *_Atomic known;

/* Code that a program generated while it ran. */
static const object no_object = {.name = "(anonymous)"};

static mapping mapping_of(const struct dl_phdr_info *info)
{
    const ElfW(Phdr) *first = info->dlpi_phdr;
    while (first->p_type != PT_LOAD)
        first++;
    bool is_program =
        (uintptr_t)info->dlpi_phdr == getauxval(AT_PHDR); /* which musl gives a name */
    return (mapping){info->dlpi_addr, is_program ? "" : info->dlpi_name,
                     (void *)(info->dlpi_addr + first->p_vaddr)};
}

#ifdef DLFO_STRUCT_HAS_EH_DBASE /* glibc 2.35 has a lookup that takes no lock */

static bool find_mapping(void *address, mapping *found)
{
    struct dl_find_object result;
    if (_dl_find_object(address, &result) != 0)
        return false;
    const struct link_map *map = result.dlfo_link_map;
    *found = (mapping){map->l_addr, map->l_name, result.dlfo_map_start};
    return true;
}

#else

/* `context` is a mapping, which comes with the address that is sought for its head. */
static int take_if_it_holds(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    mapping *found = context;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD &&
            (uintptr_t)found->head - (info->dlpi_addr + part->p_vaddr) < part->p_memsz) {
            *found = mapping_of(info);
            return 1;
        }
    }
    return 0;
}

static bool find_mapping(void *address, mapping *found)
{
    found->head = address;
    return dl_iterate_phdr(take_if_it_holds, found);
}

#endif

static bool is_executable(const mapping *loaded)
{
    return loaded->path[0] == '\0';
}

static const object *find_known(const object *list, const mapping *loaded)
{
    for (; list; list = list->next)
        if (list->bias == loaded->bias && strcmp(list->path, loaded->path) == 0 &&
            (is_executable(loaded) || memcmp(list->head, loaded->head, OBJECT_HEAD_SIZE) == 0))
            return list;
    return NULL;
}

/* Run as `ld.so PROGRAM`, a process has no interpreter, and its /proc/self/exe is the loader. */
static const char *executable_file(void)
{
    return getauxval(AT_BASE) != 0 ? "/proc/self/exe" : program_invocation_name;
}

/* Gives -1 if the file is gone or was replaced since it was loaded: no name beats a wrong one. */
static int open_file(const mapping *loaded)
{
    int fd = open(is_executable(loaded) ? executable_file() : loaded->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || is_executable(loaded))
        return fd;
    char head[OBJECT_HEAD_SIZE];
    if (read(fd, head, sizeof head) == sizeof head && memcmp(head, loaded->head, sizeof head) == 0)
        return fd;
    close(fd);
    return -1;
}

static const char *executable_path(void)
{
    char *path = pool_take(PATH_MAX);
    bool resolved = path && readlink(executable_file(), path, PATH_MAX - 1) > 0;
    return resolved ? path : program_invocation_name;
}

/* Of threads that read the same object at once, the first to finish wins. */
static const object *publish(object *fresh, const mapping *loaded)
{
    fresh->next = atomic_load(&known);
    do {
        const object *earlier = find_known(fresh->next, loaded);
        if (earlier) {
            symbols_free(&fresh->symbols);
            return earlier;
        }
    } while (!atomic_compare_exchange_weak(&known, &fresh->next, fresh));
    return fresh;
}

static const object *read_object(const mapping *loaded, int fd)
{
    size_t length = strnlen(loaded->path, PATH_MAX);
    object *fresh = pool_take(sizeof(object) + length + 1);
    if (!fresh)
        return NULL;
    fresh->bias = loaded->bias;
    memcpy(fresh->path, loaded->path, length);
    if (!is_executable(loaded))
        memcpy(fresh->head, loaded->head, OBJECT_HEAD_SIZE);

    const char *path = is_executable(loaded) ? executable_path() : fresh->path;
    fresh->name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    if (fd >= 0)
        fresh->symbols = symbols_read(fd, path);
    return publish(fresh, loaded);
}

static int read_if_instrumented(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size, (void)context;
    mapping loaded = mapping_of(info);
    int fd = find_known(atomic_load(&known), &loaded) ? -1 : open_file(&loaded);
    if (fd >= 0) {
        if (symbols_use_hooks(fd))
            read_object(&loaded, fd);
        close(fd);
    }
    return 0;
}

void objects_read_loaded(void)
{
    dl_iterate_phdr(read_if_instrumented, NULL);
}

typedef struct {
    const mapping *loaded;
    const object *fresh;
} latecomer;

static void read_guarded(void *context)
{
    latecomer *self = context;
    int fd = open_file(self->loaded);
    self->fresh = read_object(self->loaded, fd);
    if (fd >= 0)
        close(fd);
}

/* This can take long, so it is a phase of its own and not the self time of whoever called. */
static const object *read_latecomer(const mapping *loaded)
{
    static tracer_site_t reading = {.name = "(reading symbols)", .group = "tracer"};
    latecomer self = {loaded, NULL};
    tracer_site_begin(&reading);
    guard_call(read_guarded, &self);
    tracer_site_end(&reading);
    return self.fresh;
}

const object *object_at(void *address)
{
    mapping loaded;
    if (!find_mapping(address, &loaded))
        return &no_object;
    const object *found = find_known(atomic_load(&known), &loaded);
    return found ? found : read_latecomer(&loaded);
}
