/* The options of a tracer. */
#ifndef TR_BASE_OPTIONS_H
#define TR_BASE_OPTIONS_H

#include "base/arena.h"

/* These bits are stored in journals. */
enum {
    TR_OUTPUT_OTF2 = 1,
    TR_OUTPUT_OTF = 2,
    TR_OUTPUT_PROFILE = 4,
    TR_OUTPUT_TIMELINE = TR_OUTPUT_OTF2 | TR_OUTPUT_OTF,
};

typedef struct tr_glob {
    const struct tr_glob *next;
    const char *pattern;
} tr_glob;

/* The strings are "" when not set. */
typedef struct {
    unsigned outputs;
    uint64_t keep; /* 0 keeps all */
    const tr_glob *skip;
    bool paused, cpu_time, allocation, monotonic;
    const char *journal, *metrics;
    const char *keep_text, *skip_text;
    tr_arena arena;
} tr_options;

tr_options tr_options_default(void);
void tr_options_free(tr_options *options);

/* Applies a comma-separated list, which may be NULL. An error says that it came from `origin`. */
int tr_options_parse(tr_options *options, const char *list, const char *origin);

/* Points `field` to a copy that lasts as long as the options. NULL is a failure, passed on. */
int tr_options_keep(tr_options *options, const char **field, const char *text);

/* An option's value as text, or NULL with a failure if there is no such key. */
const char *tr_options_get(const tr_options *options, const char *key);

/* Whether a `skip` matches the name or the group. */
bool tr_options_skip(const tr_options *options, const char *name, const char *group);

#endif
