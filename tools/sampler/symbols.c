/* libdw's own look-up reads the whole symbol table for each address, so this keeps a sorted one. */
#include "sampler/symbols.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static int add(symbol_table *table, uint64_t start, uint64_t size, const char *name, uint64_t merit)
{
    if (TR_RESERVE(table->rows, table->capacity, table->count + 1) < 0)
        return -1;
    uint64_t end = size ? start + size : UINT64_MAX;
    table->rows[table->count++] = (symbol){start, end, name, merit, TR_NONE};
    return 0;
}

static int by_start_then_merit(const void *first, const void *second)
{
    const symbol *a = first, *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->merit < b->merit) - (a->merit > b->merit);
}

/* Sorts, and drops aliases and the nameless rows that lie inside a function of known size. */
static void settle(symbol_table *table)
{
    if (table->count == 0)
        return;
    qsort(table->rows, table->count, sizeof *table->rows, by_start_then_merit);
    symbol *last = table->rows;
    for (const symbol *row = last + 1; row < table->rows + table->count; row++) {
        bool inside = last->end != UINT64_MAX && row->start < last->end;
        if (row->start != last->start && (row->name || !inside))
            *++last = *row;
    }
    table->count = (size_t)(last - table->rows) + 1;
}

/* Among aliases, programmers know the exported one with the fewest underscores and letters. */
static uint64_t familiarity(const GElf_Sym *entry, const char *name)
{
    uint64_t hidden = GELF_ST_BIND(entry->st_info) == STB_LOCAL;
    return UINT64_MAX - (hidden << 62) - ((uint64_t)strspn(name, "_") << 32) - strlen(name);
}

static int add_named(symbol_table *table, Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);
    for (int i = 0; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(module, i, &entry, &start, NULL, NULL, NULL);
        if (name && *name && GELF_ST_TYPE(entry.st_info) == STT_FUNC &&
            entry.st_shndx != SHN_UNDEF &&
            add(table, start, entry.st_size, name, familiarity(&entry, name)) < 0)
            return -1;
    }
    return 0;
}

/* The index of the unwind tables says where each function starts, even in a stripped file. */
static int add_nameless(symbol_table *table, Elf *elf, const GElf_Phdr *segment)
{
    enum { FORMAT = 1, COUNT_WORD = 2, FIRST_PAIR = 3 };
    static const unsigned char usual[] = {FORMAT, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                          DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_SWORD);
    size_t length = data ? data->d_size / sizeof(int32_t) : 0;
    if (length < FIRST_PAIR || memcmp(data->d_buf, usual, sizeof usual) != 0)
        return 0;

    const int32_t *words = data->d_buf;
    size_t count = TR_MIN((uint32_t)words[COUNT_WORD], (length - FIRST_PAIR) / 2);
    for (size_t i = 0; i < count; i++)
        if (add(table, segment->p_vaddr + (uint64_t)words[FIRST_PAIR + 2 * i], 0, NULL, 0) < 0)
            return -1;
    return 0;
}

int symbols_from_elf(symbol_table *table, Dwfl_Module *module)
{
    if (add_named(table, module) < 0)
        return -1;
    GElf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME && add_nameless(table, elf, &segment) < 0)
            return -1;
    settle(table);
    return 0;
}

/* A line is "START SIZE NAME", in hexadecimal. A later line for an address replaces the earlier. */
static int add_map_line(symbol_table *table, char *line)
{
    char *next;
    uint64_t start = strtoull(line, &next, 16);
    uint64_t size = strtoull(next, &next, 16);
    if (size == 0 || *next != ' ')
        return 0;
    next[strcspn(next, "\r\n")] = '\0';
    const char *name = tr_arena_text(&table->names, next + 1);
    return name ? add(table, start, size, name, table->count) : -1;
}

int symbols_from_perf_map(symbol_table *table, FILE *map)
{
    char *line = NULL;
    size_t capacity = 0;
    int result = 0;
    while (result == 0 && getline(&line, &capacity, map) > 0)
        result = add_map_line(table, line);
    free(line);
    settle(table);
    return result;
}

symbol *symbols_find(const symbol_table *table, uint64_t address)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->rows[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address < table->rows[low - 1].end ? &table->rows[low - 1] : NULL;
}

void symbols_free(symbol_table *table)
{
    free(table->rows);
    tr_arena_free(&table->names);
}
