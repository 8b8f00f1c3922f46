/* BASE.parts/, where each process of a run records. */
#ifndef TOOLS_RUN_FOLDER_H
#define TOOLS_RUN_FOLDER_H

#include "merge/parts.h"

typedef struct {
    char *path;
    const char *base;
    const char *journals; /* the option journal=DIR, or "" */
    int lock;             /* keeps a second run out; -1 if it is not open */
} parts_folder;

/* Makes it afresh. The parts of an earlier run are moved aside, never removed, and `parts` is made
 * to pass over its journals. The two strings must outlive the folder, which must be closed even
 * after a failure. */
int folder_open(parts_folder *folder, const char *base, const char *journals, part_list *parts);

/* Where it is now, since the command may have renamed a folder above it. The caller frees that. */
char *folder_find(const parts_folder *folder);

/* Makes that its path. */
int folder_follow(parts_folder *folder);

int folder_list(const parts_folder *folder, part_list *parts);

/* How many of the parts have a process that is, or may be, still recording. */
size_t folder_count_live(const part_list *parts);

/* Removes the parts, which must all be in a merged trace. */
int folder_remove_parts(const parts_folder *folder, const part_list *parts);

bool folder_is_empty(const parts_folder *folder);

/* Removes the folder if it is empty. */
void folder_close(parts_folder *folder);

#endif
