#include "base/options.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/own_stack.h"
#include "base/substring.h"
#include "base/units.h"

typedef enum {
    OUTPUT,
    KEEP,
    SKIP,
    JOURNAL,
    CLOCK,
    METRICS,
    PAUSED,
    CPU_TIME,
    ALLOCATION,
    KEYS
} key;

static const char *const key_names[KEYS] = {
    "output", "keep", "skip", "journal", "clock", "metrics", "paused", "cpu-time", "allocation",
};

/* By the bits of the outputs. */
static const char *const output_names[] = {
    "none", "otf2", "otf", "otf2+otf", "profile", "otf2+profile", "otf+profile", "otf2+otf+profile",
};

tr_options tr_options_default(void)
{
    return (tr_options){
        .outputs = TR_OUTPUT_OTF2, .journal = "", .metrics = "", .keep_text = "", .skip_text = ""};
}

void tr_options_free(tr_options *options)
{
    tr_arena_free(&options->arena);
}

static key find_key(tr_substring name)
{
    for (key k = 0; k < KEYS; k++)
        if (tr_substring_is(name, key_names[k]))
            return k;
    tr_fail(EINVAL,
            "unknown option '%.*s'; the options are output, keep, skip, paused, cpu-time, "
            "allocation, journal, clock and metrics",
            (int)name.length, name.start);
    return KEYS;
}

int tr_options_keep(tr_options *options, const char **field, const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    char *copy = text ? tr_arena_alloc(&options->arena, size) : NULL;
    if (!copy)
        return -1;
    *field = memcpy(copy, text, size);
    return 0;
}

static int set_flag(bool *flag, key k, const char *value)
{
    bool on = !value || tr_substring_is(tr_substring_of(value), "on");
    if (!on && !tr_substring_is(tr_substring_of(value), "off"))
        return tr_fail(EINVAL, "the option %s takes on or off, not '%s'", key_names[k], value);
    *flag = on;
    return 0;
}

static int set_outputs(tr_options *options, const char *value)
{
    options->outputs = 0;
    if (tr_substring_is(tr_substring_of(value), "none"))
        return 0;
    for (tr_substring rest = tr_substring_of(value); rest.start;) {
        tr_substring name = tr_substring_cut(&rest, '+');
        unsigned bit = 1;
        while (bit < TR_COUNT(output_names) && !tr_substring_is(name, output_names[bit]))
            bit *= 2;
        if (bit >= TR_COUNT(output_names))
            return tr_fail(EINVAL,
                           "the option output takes otf2, otf and profile, joined by +, or none "
                           "alone, not '%s'",
                           value);
        options->outputs |= bit;
    }
    return 0;
}

static int set_keep(tr_options *options, const char *value)
{
    if (tr_parse_size(value, &options->keep) < 0)
        return tr_fail(EINVAL, "the option keep: %s", tr_error());
    if (options->keep == 0)
        return tr_fail(EINVAL, "the option keep needs a size above 0, not '%s'", value);
    return tr_options_keep(options, &options->keep_text, value);
}

static int set_clock(tr_options *options, const char *value)
{
    options->monotonic = tr_substring_is(tr_substring_of(value), "monotonic");
    if (options->monotonic || tr_substring_is(tr_substring_of(value), "cycles"))
        return 0;
    return tr_fail(EINVAL, "the option clock takes monotonic or cycles, not '%s'", value);
}

/* The host may change its working folder later. */
static int set_path(tr_options *options, const char **field, const char *value)
{
    char *path = tr_path_absolute(value);
    int result = tr_options_keep(options, field, path);
    free(path);
    return result;
}

static int add_skip(tr_options *options, const char *value)
{
    tr_glob *glob = tr_arena_alloc(&options->arena, sizeof *glob);
    if (!glob || tr_options_keep(options, &glob->pattern, value) < 0)
        return -1;
    glob->next = options->skip;
    options->skip = glob;
    return 0;
}

static int set(tr_options *options, key k, const char *value)
{
    if (k < PAUSED && (!value || !*value))
        return tr_fail(EINVAL, "the option %s needs a value, as %s=...", key_names[k],
                       key_names[k]);
    switch (k) {
    case OUTPUT:
        return set_outputs(options, value);
    case KEEP:
        return set_keep(options, value);
    case SKIP:
        return add_skip(options, value);
    case JOURNAL:
        return set_path(options, &options->journal, value);
    case CLOCK:
        return set_clock(options, value);
    case METRICS:
        return set_path(options, &options->metrics, value);
    case PAUSED:
        return set_flag(&options->paused, k, value);
    case CPU_TIME:
        return set_flag(&options->cpu_time, k, value);
    case ALLOCATION:
        return set_flag(&options->allocation, k, value);
    default:
        return -1;
    }
}

/* A word that is no option was likely meant as a further value of the option before it. */
static int fail_stray_word(key previous)
{
    const char *advice = previous == OUTPUT ? "join outputs with +, as in output=otf2+profile"
                         : previous == SKIP ? "repeat skip= for each pattern, as in skip=a,skip=b"
                                            : NULL;
    return advice ? tr_fail(EINVAL, "%s; %s", tr_error(), advice) : -1;
}

static int apply_item(tr_options *options, char *item, key *latest)
{
    tr_substring rest = tr_substring_of(item);
    tr_substring name = tr_substring_cut(&rest, '=');
    if (!rest.start && name.length == 0)
        return 0;
    key previous = *latest;
    key k = *latest = find_key(name);
    if (!rest.start)
        return k == KEYS ? fail_stray_word(previous) : set(options, k, NULL);
    tr_substring value = tr_substring_trim(rest);
    item[value.start + value.length - item] = '\0';
    return set(options, k, value.start);
}

/* Copies up to the next comma that is not escaped, and returns what follows it. */
static const char *take_item(char *item, const char *list)
{
    for (; *list && *list != ','; list++) {
        if (list[0] == '\\' && list[1] == ',')
            list++;
        *item++ = *list;
    }
    *item = '\0';
    return *list ? list + 1 : list;
}

/* The patterns are listed newest first, so they are joined from the end. */
static int join_skips(tr_options *options)
{
    size_t size = 0;
    for (const tr_glob *glob = options->skip; glob; glob = glob->next)
        size += strlen(glob->pattern) + 1;
    char *text = tr_arena_alloc(&options->arena, size);
    if (!text)
        return -1;
    for (const tr_glob *glob = options->skip; glob; glob = glob->next) {
        size_t length = strlen(glob->pattern);
        text[size - 1] = glob == options->skip ? '\0' : ',';
        size -= length + 1;
        memcpy(text + size, glob->pattern, length);
    }
    options->skip_text = text;
    return 0;
}

int tr_options_parse(tr_options *options, const char *list, const char *origin)
{
    if (!list)
        return 0;
    char *item = tr_copy(list);
    int result = item ? 0 : -1;
    for (key latest = KEYS; result == 0 && *list;) {
        list = take_item(item, list);
        result = apply_item(options, item, &latest);
    }
    free(item);
    if (result < 0)
        return origin ? tr_fail(errno, "%s: %s", origin, tr_error()) : -1;
    return options->skip ? join_skips(options) : 0;
}

const char *tr_options_get(const tr_options *options, const char *name)
{
    const char *const values[KEYS + 1] = {
        [OUTPUT] = output_names[options->outputs],
        [KEEP] = options->keep_text,
        [SKIP] = options->skip_text,
        [JOURNAL] = options->journal,
        [CLOCK] = options->monotonic ? "monotonic" : "cycles",
        [METRICS] = options->metrics,
        [PAUSED] = options->paused ? "on" : "off",
        [CPU_TIME] = options->cpu_time ? "on" : "off",
        [ALLOCATION] = options->allocation ? "on" : "off",
    };
    return values[find_key(tr_substring_trim(tr_substring_of(name)))];
}

/* A name such as "operator[]" is matched by its own spelling too. */
static bool matches(const char *pattern, const char *text)
{
    return strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0;
}

typedef struct {
    const tr_glob *globs;
    const char *name, *group;
    bool found;
} search;

static void search_globs(void *context)
{
    search *self = context;
    for (const tr_glob *glob = self->globs; glob && !self->found; glob = glob->next)
        self->found = matches(glob->pattern, self->name) ||
                      (*self->group && matches(glob->pattern, self->group));
}

bool tr_options_skip(const tr_options *options, const char *name, const char *group)
{
    search self = {options->skip, name, group, false};
    if (options->skip)
        tr_call_on_own_stack(search_globs, &self); /* fnmatch takes kilobytes */
    return self.found;
}
