/* From addresses to functions: their names, groups and places in the source. The function hooks and
 * the sampler both use this, and so agree. Addresses are an object's own, as `nm` shows them.
 *
 * Whatever returns -1 has run out of memory. What cannot be read is left out. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A function, or a part or a clone that the compiler made of one. */
typedef struct {
    uint64_t start, end;
    char *name; /* the linker's, with no version and no clone's suffix; NULL if it was stripped */
    char *file; /* NULL without debug information */
    uint32_t line;
    bool is_clone;         /* or a part */
    uint64_t merit;        /* of two that start together, the greater is kept */
    uint64_t unwind_entry; /* the address of its FDE in .eh_frame, or 0 */
    Dwarf_Die declaration; /* once it is located, if it has one; this lasts as long as the module */
    union {                /* the user's, and zero at first */
        uint32_t number;
        void *pointer;
    } note;
} symbol;

/* It owns its strings. Zeros are an empty table. */
typedef struct {
    symbol *rows;
    size_t count, capacity;
} symbol_table;

/* ---- table.c ---- */

/* `name` is copied up to `length`, and may be NULL. An `end` of UINT64_MAX means the next one. */
int symbols_add(symbol_table *table, symbol row, const char *name, size_t length);

/* To be called after the last is added. Sorts, and drops aliases. */
void symbols_settle(symbol_table *table);

/* The function that holds the address, and the first that starts there or later; or NULL. */
symbol *symbols_find(const symbol_table *table, uint64_t address);
symbol *symbols_from(const symbol_table *table, uint64_t address);

void symbols_free(symbol_table *table);

/* ---- elf.c ---- */

/* Zeros are a file that is not open, or not ELF. */
typedef struct {
    Dwfl *session;
    Dwfl_Module *module;
} symbol_file;

/* `fd` stays the caller's. `callbacks` says how a separate debug file is found. */
symbol_file symbol_file_open(int fd, const char *path, const Dwfl_Callbacks *callbacks);
void symbol_file_close(symbol_file *file);

/* Each fills an empty table. The second has the functions of other objects whose address is a stub
 * in this one, as in a program that is not position-independent. */
int symbols_from_elf(symbol_table *table, Dwfl_Module *module);
int symbols_from_stubs(symbol_table *table, Dwfl_Module *module);

/* Whether the file uses that symbol of another object, and whether it offers it to others. */
bool symbols_imports(int fd, const char *name);
bool symbols_exports(int fd, const char *name);

/* The group of an object's functions: the name of its file, at `path` with no link in it, but
 * without the minor version of a library. `module` may be NULL. The caller frees it. */
char *symbols_group(Dwfl_Module *module, const char *path);

/* ---- source.c ---- */

/* Fills in the files and lines: of all functions, or of one and its neighbours. */
void symbols_locate_all(symbol_table *table, Dwfl_Module *module);
void symbols_locate(symbol_table *table, Dwfl_Module *module, symbol *function);

/* A function whose body the compiler has copied into another. Its strings are the module's. */
typedef struct {
    Dwarf_Die copy;
    const char *name; /* the linker's where the debug information has it, else the source's */
    const char *file; /* or NULL */
    uint32_t line;
} inlined_function;

/* Finds the function that is inlined at the address directly inside `outer`, which is a symbol's
 * declaration or an earlier result's copy. Gives false if there is none. */
bool symbols_inlined(Dwfl_Module *module, Dwarf_Die outer, uint64_t address,
                     inlined_function *found);

/* ---- name.c ---- */

enum { SYMBOL_NAME_ROOM = 16 << 10 };

/* The name as the source has it, or "GROUP+0xADDRESS" with no `name`. One that does not fit is cut
 * short, and still differs from others. Calls no malloc, but takes much of the stack. */
void symbols_name(char out[SYMBOL_NAME_ROOM], const char *name, const char *group,
                  uint64_t address);

#endif
