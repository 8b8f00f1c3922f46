/* A file of Unicode text, gzipped or not, read as UTF-8 with no byte order mark. */
#ifndef TOOLS_IMPORT_TEXT_FILE_H
#define TOOLS_IMPORT_TEXT_FILE_H

#include <sys/types.h>

typedef struct text_file text_file;

/* `path` must outlive it. */
text_file *text_file_open(const char *path);

/* Points to the next piece, which is followed by a null and lasts until the next call. Returns its
 * size: about a megabyte, 0 at the end, or -1. Compressed data that stops short just ends there. */
ssize_t text_file_read(text_file *self, const char **text);

/* The share of the file that has been read: 0..1. */
double text_file_progress(const text_file *self);

/* Takes NULL. */
void text_file_close(text_file *self);

#endif
