/* Looking at what lies where a trace is to go. Symbolic links are never followed. */
#ifndef TR_OTF_PLACE_H
#define TR_OTF_PLACE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char text[PATH_MAX];
} tr_filename;

int tr_filename_join(tr_filename *path, const char *base, const char *suffix);

/* What is found at a path. Only TR_UNREADABLE has reported a failure. */
typedef enum { TR_UNREADABLE = -1, TR_ABSENT, TR_OURS, TR_OTHER } tr_finding;

/* Judges a regular file by its first bytes, which are followed by zeros. An empty file is ours: a
 * power cut leaves such, and replacing one loses nothing. */
enum { TR_HEAD_SIZE = 16 };
tr_finding tr_judge_file(const char *path, bool (*is_ours)(const char *head));

/* A folder is ours if `judge` finds nothing else in it. */
tr_finding tr_judge_folder(const char *path, tr_finding (*judge)(const char *entry));

/* Fails, with a way out, unless a trace may be written over what was found. */
int tr_require_ours(tr_finding finding, const char *path);

/* Calls `visit` with the path of each entry of a folder, until it gives other than 0. */
int tr_each_entry(const char *folder, int (*visit)(const char *entry, void *context),
                  void *context);

/* None of these minds if the path is absent. The last two go `depth` folders further down. */
int tr_remove_file(const char *path);
int tr_empty_folder(const char *path, int depth);
int tr_remove_folder(const char *path, int depth);

#endif
