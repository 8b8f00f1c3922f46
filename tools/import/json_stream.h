/* A JSON file of any size, as a series of flat objects. yajl parses it.
 *
 * A section is a member of the outermost object, or is the outermost array itself. Each object that
 * is a section's value, or an element of its array, is passed on as soon as it ends. A section that
 * is a number or a string is passed on as an object with that one member, of no key. */
#ifndef TOOLS_IMPORT_JSON_STREAM_H
#define TOOLS_IMPORT_JSON_STREAM_H

#include <stdbool.h>
#include <stddef.h>

enum { JSON_MAX_DEPTH = 100, JSON_MAX_MIB = 16 };

/* An object's member that is itself an object gives way to its own members, which have its key for
 * their `parent`. Arrays, and objects that are deeper, are JSON text. All texts are valid UTF-8. */
typedef struct {
    const char *parent; /* or "" */
    const char *key, *text;
} json_member;

typedef struct {
    const json_member *members;
    size_t count;
} flat_object;

/* The member's text, or NULL. */
const char *flat_find(const flat_object *object, const char *parent, const char *key);

/* That of a member with no parent, or "". */
const char *flat_text(const flat_object *object, const char *key);

typedef struct {
    const char *const *sections; /* the wanted ones, ended by NULL; the first stands for an array */
    int (*take)(void *context, size_t section, const flat_object *object);
    void *context;
    void (*progress)(double done); /* or NULL */
} json_reader;

typedef enum {
    JSON_WHOLE,
    JSON_OPEN_ENDED, /* the outermost array lacks only its bracket */
    JSON_CUT_SHORT,
} json_ending;

/* Gives a json_ending, or -1. Stops at the first `take` that does not return 0. */
int json_stream(const char *path, const json_reader *reader);

#endif
