/* Sites, and the stack of those open on each thread: it tells Landmark where a sample belongs, and
 * whether an exit matches. */
#include "stubs.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    tracer_site_t *site;
    const metered_tracer *tracer; /* the default when it began */
} frame;

static THREAD_LOCAL struct {
    frame *bottom, *top, *limit;
    tracer_site_t *mismatched; /* the innermost one, if any, at the last end of another */
} stack;

static const metered_tracer no_tracer;
static const metered_tracer *_Atomic current = &no_tracer;

/* A handle points to `site`. OCaml reads the byte before that for itself, to spare the call. */
typedef struct kept_site {
    struct kept_site *older;
    char unused[sizeof(uint64_t) * 2 - sizeof(void *) - 1];
    _Atomic char is_off; /* under the present default tracer */
    tracer_site_t site;
} kept_site;

_Static_assert(offsetof(kept_site, site) == offsetof(kept_site, is_off) + 1, "see tracer_site.ml");

static kept_site *newest_site; /* under the lock of Tracer_own */

static pthread_key_t stack_key;
static bool has_stack_key;

static void free_stack(void *bottom)
{
    free(bottom);
    stack.bottom = stack.top = stack.limit = NULL;
}

static void create_stack_key(void)
{
    has_stack_key = pthread_key_create(&stack_key, free_stack) == 0;
}

static bool grow_stack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_stack_key);

    size_t depth = stack.bottom ? (size_t)(stack.top - stack.bottom) : 0, room = 2 * depth + 64;
    frame *bottom = realloc(stack.bottom, room * sizeof *bottom);
    if (!bottom)
        return false;
    if (has_stack_key)
        pthread_setspecific(stack_key, bottom);
    stack.bottom = bottom;
    stack.top = bottom + depth;
    stack.limit = bottom + room;
    return true;
}

value caml_tracer_set_default(value handle)
{
    const metered_tracer *chosen = Is_some(handle) ? Handle_val(Some_val(handle)) : &no_tracer;
    current = chosen;
    tracer_set_default(chosen->tracer);
    for (kept_site *kept = newest_site; kept; kept = kept->older)
        kept->is_off = false;
    return Val_unit;
}

/* Sites are interned by the caller, and never freed. */
value caml_tracer_site_create(value name, value group, value file, value line)
{
    kept_site *kept = caml_stat_alloc(sizeof *kept);
    *kept = (kept_site){.older = newest_site};
    newest_site = kept;
    tracer_site_t *site = &kept->site;
    *site = (tracer_site_t){.name = caml_stat_strdup(String_val(name)),
                            .group = caml_stat_strdup(String_val(group)),
                            .file = caml_stat_strdup(String_val(file)),
                            .line = (uint32_t)Long_val(line)};
    return Val_handle(site);
}

/* OCaml has already seen that there is a tracer, so the header's test of that is wasted. */
#undef tracer_site_begin
#undef tracer_site_end

static RARE void grow_and_begin(tracer_site_t *site)
{
    if (grow_stack())
        *stack.top++ = (frame){site, current};
    tracer_site_begin(site);
}

HOT_STUB(caml_tracer_site_begin, handle)
{
    tracer_site_t *site = Handle_val(handle);
    if (stack.top == stack.limit) {
        grow_and_begin(site);
    } else {
        *stack.top++ = (frame){site, current};
        tracer_site_begin(site);
    }
}

/* Follows the library's rule for an end that does not match. */
static RARE void repair_and_end(tracer_site_t *site)
{
    frame *above = stack.top;
    stack.mismatched = above == stack.bottom ? NULL : above[-1].site;
    while (above != stack.bottom && above[-1].site != site)
        above--;
    if (above != stack.bottom)
        stack.top = above - 1;
    tracer_site_end(site);
}

/* Whether the site was the innermost one. */
static inline bool end_site(tracer_site_t *site)
{
    if (stack.top == stack.bottom || stack.top[-1].site != site) {
        repair_and_end(site);
        return false;
    }
    stack.top--;
    tracer_site_end(site);
    return true;
}

static RARE void end_and_see_if_off(tracer_site_t *site)
{
    end_site(site);
    if (tracer_site_is_off(site))
        ((kept_site *)((char *)site - offsetof(kept_site, site)))->is_off = true;
}

HOT_STUB(caml_tracer_site_end, handle)
{
    if (current->throttles)
        end_and_see_if_off(Handle_val(handle));
    else
        end_site(Handle_val(handle));
}

value caml_tracer_site_end_checked(value handle)
{
    return Val_bool(end_site(Handle_val(handle)));
}

value caml_tracer_site_mismatched(value unit)
{
    (void)unit;
    return stack.mismatched ? caml_alloc_some(Val_handle(stack.mismatched)) : Val_none;
}

value caml_tracer_site_charge(value unit)
{
    caml_tracer_charge(current);
    return unit;
}

/* The library has no slices of sites, so this goes through the equal phase. */
value caml_tracer_site_slice(value handle, value begins)
{
    const tracer_site_t *site = Handle_val(handle);
    tracer_t *tracer = current->tracer;
    tracer_phase_t *phase =
        tracer_phase_define_at(tracer, site->name, site->group, site->file, site->line);
    if (Bool_val(begins))
        tracer_track_reenter(tracer_track_current(tracer), phase);
    else
        tracer_phase_end(phase);
    return Val_unit;
}

value caml_tracer_open_sites(value unit)
{
    CAMLparam1(unit);
    CAMLlocal2(sites, cell);
    sites = Val_emptylist;
    for (frame *above = stack.top; above != stack.bottom; above--) {
        if (above[-1].tracer != current)
            continue;
        cell = caml_alloc_small(2, Tag_cons);
        Field(cell, 0) = Val_handle(above[-1].site);
        Field(cell, 1) = sites;
        sites = cell;
    }
    CAMLreturn(sites);
}

/* A native closure knows its arity, which is negative for one tuple. In bytecode it reads 0. */
value caml_tracer_arity(value f)
{
    bool is_closure = Is_block(f) && (Tag_val(f) == Closure_tag || Tag_val(f) == Infix_tag);
    return Val_long(is_closure ? Arity_closinfo(Closinfo_val(f)) : 0);
}
