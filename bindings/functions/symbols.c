#include "symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "debug_file.h"
#include "demangle.h"

static bool imports(Elf *elf, Elf_Scn *section, const char *wanted)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
        return false;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        if (entry.st_shndx != SHN_UNDEF)
            continue;
        const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
        if (name && strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}

bool symbols_use_hooks(int fd)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool found = false;
    for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(elf, section));)
        found = imports(elf, section, "__cyg_profile_func_enter");
    elf_end(elf);
    return found;
}

static int by_offset(const void *left, const void *right)
{
    const symbol *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Of several names for one address the shortest comes first: "open", not "__open". */
static int by_offset_then_name(const void *left, const void *right)
{
    const symbol *a = left, *b = right;
    if (a->offset != b->offset)
        return by_offset(a, b);
    size_t a_length = strlen(a->name), b_length = strlen(b->name);
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    return strcmp(a->name, b->name);
}

symbol *symbols_find(const symbol_table *table, uintptr_t offset)
{
    if (table->count == 0)
        return NULL;
    return bsearch(&(symbol){.offset = offset}, table->rows, table->count, sizeof(symbol),
                   by_offset);
}

/* Drops the symbol's version, and what link-time optimization adds to a static function. */
static char *source_name(const char *linker_name)
{
    char *name = strndup(linker_name, strcspn(linker_name, "@"));
    if (!name)
        return NULL;
    char *suffix = strstr(name, ".lto_priv.");
    if (suffix || (suffix = strstr(name, ".llvm.")))
        *suffix = '\0';
    char *demangled = demangle(name);
    if (!demangled)
        return name;
    free(name);
    return demangled;
}

static void drop_aliases(symbol_table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (kept > 0 && table->rows[kept - 1].offset == table->rows[i].offset)
            free(table->rows[i].name);
        else
            table->rows[kept++] = table->rows[i];
    }
    table->count = kept;
}

static symbol_table read_names(Dwfl_Module *module)
{
    int total = dwfl_module_getsymtab(module);
    symbol_table table = {total > 0 ? calloc((size_t)total, sizeof(symbol)) : NULL, 0};
    if (!table.rows)
        return table;
    for (int i = 0; i < total; i++) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &entry, &address, NULL, NULL, NULL);
        if (!name || GELF_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_value == 0)
            continue;
        symbol row = {.offset = address, .name = source_name(name)};
        if (row.name)
            table.rows[table.count++] = row;
    }
    qsort(table.rows, table.count, sizeof(symbol), by_offset_then_name);
    drop_aliases(&table);
    return table;
}

/* dwarf_decl_file takes file 0 for "none", but in DWARF 5 it is the unit's main file. */
static const char *declaring_file(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}

typedef struct {
    symbol_table *table;
    Dwarf_Addr bias;
} line_reader;

/* A function that was split into a hot and a cold part has a range for each. */
static int read_line(Dwarf_Die *function, void *context)
{
    const line_reader *reader = context;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;) {
        symbol *row = symbols_find(reader->table, start + reader->bias);
        const char *file = row && !row->file ? declaring_file(function) : NULL;
        int line;
        if (file && dwarf_decl_line(function, &line) == 0 && (row->file = strdup(file)))
            row->line = (uint32_t)line;
    }
    return DWARF_CB_OK;
}

/* Goes unit by unit, since lookups by address need .debug_aranges, which clang leaves out. */
static void read_lines(Dwfl_Module *module, symbol_table *table)
{
    line_reader reader = {.table = table};
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &reader.bias));)
        dwarf_getfuncs(unit, read_line, &reader, 0);
}

symbol_table symbols_read(int fd, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = debug_file_find};
    symbol_table table = {0};
    Dwfl *session = dwfl_begin(&callbacks);
    int given = session ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
    Dwfl_Module *module = given >= 0 ? dwfl_report_elf(session, path, path, given, 0, true) : NULL;
    if (module) {
        dwfl_report_end(session, NULL, NULL);
        table = read_names(module);
        if (symbols_use_hooks(fd)) /* not libc's, for the sake of one inlined function */
            read_lines(module, &table);
    } else if (given >= 0) {
        close(given);
    }
    dwfl_end(session);
    return table;
}

void symbols_free(symbol_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        free(table->rows[i].name);
        free(table->rows[i].file);
    }
    free(table->rows);
    *table = (symbol_table){0};
}
