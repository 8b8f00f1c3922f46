#include "sampler/object.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "sampler/proc.h"

/* Distributions set DEBUGINFOD_URLS for everyone, so it does not show that this user has asked. */
int object_choose_servers(void)
{
    const char *wanted = getenv("TRACER_DEBUGINFOD_URLS");
    if (setenv("DEBUGINFOD_URLS", wanted ? wanted : "", true) < 0)
        return tr_fail_memory();
    return 0;
}

static void load_elf(object *self)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    self->session = dwfl_begin(&callbacks);
    int fd = fcntl(fileno(self->file), F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return;
    if (self->session) {
        self->module = dwfl_report_elf(self->session, self->path, self->path, fd, 0, true);
        dwfl_report_end(self->session, NULL, NULL);
    }
    if (!self->module)
        close(fd);
}

object *object_new(const char *path, int fd)
{
    object *self = tr_alloc(1, sizeof *self);
    if (self && fd >= 0 && fstat(fd, &self->identity) == 0)
        self->file = fdopen(fd, "r");
    if (fd >= 0 && !(self && self->file))
        close(fd);
    if (!self || !(self->path = tr_copy(path))) {
        object_free(self);
        return NULL;
    }
    if (self->file)
        load_elf(self);
    self->symbols_read = !self->module;
    return self;
}

/* Anyone may write in /tmp, so only a plain file of the process's own user, or root's, will do. */
static FILE *open_perf_map(const char *path, pid_t pid)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct stat file;
    FILE *map = NULL;
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
        (file.st_uid == geteuid() || file.st_uid == 0 || file.st_uid == proc_status(pid, "Uid")))
        map = fdopen(fd, "r");
    if (!map)
        close(fd);
    return map;
}

object *object_new_jit(pid_t pid)
{
    object *self = object_new("[jit]", -1);
    if (!self)
        return NULL;

    /* A process in a container has a /tmp and a number of its own, for as long as it lives. */
    char inside[96];
    snprintf(inside, sizeof inside, "/proc/%d/root/tmp/perf-%ld.map", pid,
             proc_status(pid, "NSpid"));
    self->file = open_perf_map(inside, pid);
    self->jit_pid = pid;
    self->symbols_read = false;
    return self;
}

void object_free(object *self)
{
    if (!self)
        return;
    symbols_free(&self->symbols);
    dwfl_end(self->session);
    if (self->file)
        fclose(self->file);
    free(self->path);
    free(self);
}

bool object_is_file(const object *self, const struct stat *file)
{
    const struct stat *own = &self->identity;
    return own->st_ino == file->st_ino && own->st_dev == file->st_dev &&
           own->st_size == file->st_size && own->st_mtim.tv_sec == file->st_mtim.tv_sec &&
           own->st_mtim.tv_nsec == file->st_mtim.tv_nsec;
}

static Elf *elf_of(const object *self)
{
    GElf_Addr bias;
    return self->module ? dwfl_module_getelf(self->module, &bias) : NULL;
}

uint64_t object_address(const object *self, uint64_t offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf_of(self), i, &segment); i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            offset < segment.p_offset + segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return offset;
}

Dwarf_CFI *object_unwind_tables(const object *self)
{
    if (!self->module)
        return NULL;
    Dwarf_Addr bias;
    Dwarf_CFI *tables = dwfl_module_eh_cfi(self->module, &bias);
    return tables ? tables : dwfl_module_dwarf_cfi(self->module, &bias);
}

bool object_is_entry(const object *self, uint64_t address)
{
    enum { ENTRY_CODE_SIZE = 64 };
    GElf_Ehdr header;
    return gelf_getehdr(elf_of(self), &header) && header.e_entry != 0 &&
           address - header.e_entry < ENTRY_CODE_SIZE;
}

static int read_symbols(object *self)
{
    if (self->module) {
        /* A file that was written over since it ran would give wrong names, or SIGBUS. */
        struct stat now;
        bool same = fstat(fileno(self->file), &now) == 0 && object_is_file(self, &now);
        return same ? symbols_from_elf(&self->symbols, self->module) : 0;
    }
    if (!self->file) {
        /* Some runtimes write their map only as they exit. */
        char path[48];
        snprintf(path, sizeof path, "/tmp/perf-%d.map", self->jit_pid);
        self->file = open_perf_map(path, self->jit_pid);
    }
    return self->file ? symbols_from_perf_map(&self->symbols, self->file) : 0;
}

int object_function(object *self, uint64_t address, symbol **function)
{
    if (!self->symbols_read && read_symbols(self) < 0)
        return -1;
    self->symbols_read = true;
    *function = symbols_find(&self->symbols, address);
    return 0;
}

/* libdw finds a unit by .debug_aranges, which clang leaves out. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) == 1)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) == 1)
            return unit;
    return NULL;
}

/* Of the rows for a function's first instruction, libdw's look-up gives the last, which may be of
 * inlined code. The first is the function's own. */
static Dwarf_Line *first_row(Dwarf_Die *unit, uint64_t start, uint64_t end)
{
    Dwarf_Lines *rows;
    size_t low = 0, high;
    if (dwarf_getsrclines(unit, &rows, &high) != 0)
        return NULL;
    Dwarf_Addr address;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Line *row = dwarf_onesrcline(rows, middle);
        bool ends;
        if (dwarf_lineaddr(row, &address) != 0 || dwarf_lineendsequence(row, &ends) != 0)
            return NULL;
        if (address < start || (address == start && ends))
            low = middle + 1;
        else
            high = middle;
    }
    Dwarf_Line *row = dwarf_onesrcline(rows, low);
    return row && dwarf_lineaddr(row, &address) == 0 && address < end ? row : NULL;
}

void object_source(const object *self, const symbol *function, const char **file, uint32_t *line)
{
    Dwarf_Addr bias;
    Dwarf_Die *unit = self->module ? unit_at(self->module, function->start, &bias) : NULL;
    Dwarf_Line *row = unit ? first_row(unit, function->start - bias, function->end - bias) : NULL;
    int number;
    if (row && dwarf_lineno(row, &number) == 0) {
        *file = dwarf_linesrc(row, NULL, NULL);
        *line = (uint32_t)number;
    }
}
