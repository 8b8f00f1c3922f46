#include "sampler/names.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../../bindings/functions/demangle.h"
#include "base/files.h"
#include "base/memory.h"
#include "sampler/ocaml.h"

/* An ELF symbol may end in a version, such as "@@GLIBC_2.34". */
static size_t unversioned_length(const char *symbol)
{
    return strcspn(symbol, "@");
}

/* Beyond these lies only start-up code, where frame pointers do not lead and which OCaml 5 keeps on
 * another stack. So a stack that has one is whole. */
static frame_role role_of(const char *name)
{
    static const struct {
        const char *name;
        frame_role role;
    } known[] = {
        {"main", FRAME_FIRST},
        {"caml_program", FRAME_FIRST},
        {"domain_thread_func", FRAME_FIRST},
        {"caml_thread_start", FRAME_FIRST},
        {"__libc_start_main", FRAME_LAUNCH},
        {"__libc_start_call_main", FRAME_LAUNCH},
        {"start_thread", FRAME_LAUNCH},
        {"runtime.goexit.abi0", FRAME_LAUNCH},
    };
    size_t length = name ? unversioned_length(name) : 0;
    for (size_t i = 0; name && i < TR_COUNT(known); i++)
        if (length == strlen(known[i].name) && memcmp(name, known[i].name, length) == 0)
            return known[i].role;
    return FRAME_INNER;
}

/* An OCaml function's group is its top module. */
static uint32_t define_ocaml(tr_trace *trace, tr_phase_def *phase, const char *path)
{
    char *top = tr_format("%.*s", (int)strcspn(path, "."), path);
    phase->name = path;
    phase->group = top;
    uint32_t id = top ? tr_define_phase(trace, phase) : TR_NONE;
    free(top);
    return id;
}

static uint32_t define_native(tr_trace *trace, tr_phase_def *phase, const char *name)
{
    char *demangled = demangle(name);
    phase->name = demangled ? demangled : name;
    phase->collector = ocaml_is_collector(name);
    uint32_t id = tr_define_phase(trace, phase);
    free(demangled);
    return id;
}

/* A stripped function goes by its address. */
static char *plain_name(const object *owner, const symbol *function, const char *group)
{
    if (!function->name)
        return tr_format("%s+0x%" PRIx64, group, function->start);
    size_t length = owner->module ? unversioned_length(function->name) : strlen(function->name);
    return tr_format("%.*s", (int)length, function->name);
}

static uint32_t define_function(tr_trace *trace, const object *owner, const symbol *function)
{
    tr_phase_def phase = {.group = tr_path_leaf(owner->path), .sampled = true};
    object_source(owner, function, &phase.file, &phase.line);

    uint32_t id = TR_NONE;
    char *name = plain_name(owner, function, phase.group);
    char *path = name ? tr_copy(name) : NULL;
    if (path)
        id = ocaml_demangle(name, path) ? define_ocaml(trace, &phase, path)
                                        : define_native(trace, &phase, name);
    free(path);
    free(name);
    return id;
}

int name_site(tr_trace *trace, const site *where, named_frame *frame)
{
    symbol *function;
    if (object_function(where->object, where->address, &function) < 0)
        return -1;
    if (function) {
        if (function->phase == TR_NONE)
            function->phase = define_function(trace, where->object, function);
        *frame = (named_frame){function->phase, role_of(function->name)};
    } else {
        *frame = (named_frame){name_marker(trace, tr_path_leaf(where->object->path)), FRAME_INNER};
    }
    return frame->phase == TR_NONE ? -1 : 0;
}

uint32_t name_marker(tr_trace *trace, const char *name)
{
    return tr_define_phase(trace, &(tr_phase_def){.name = name, .group = name, .sampled = true});
}
