/* Debug information that was split off into a file of its own. */
#ifndef SYMBOLS_DEBUG_FILE_H
#define SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdwfl.h>

/* For Dwfl_Callbacks.find_debuginfo. libdw's own finder asks the servers in $DEBUGINFOD_URLS, and
 * a traced program must not start downloading. This one goes by build id under /usr/lib/debug,
 * then by the debug link, in the places where libdw's looks. */
int debug_file_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    const char *path, const char *link, GElf_Word checksum, char **found);

#endif
