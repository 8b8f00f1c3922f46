/* Finding and reading the file that an object was loaded from. */
#ifndef FUNCTIONS_OBJECT_FILE_H
#define FUNCTIONS_OBJECT_FILE_H

#include "objects.h"

/* Fills in the group and the symbols of an object that has its path and its head, which lies at
 * `address`. Reads all at once, so that naming a function later needs no malloc. Fails only for
 * want of memory. The caller holds the guard. */
int object_file_read(object *self, uintptr_t address);

#endif
