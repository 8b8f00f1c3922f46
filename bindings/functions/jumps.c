/* longjmp, a catch and swapcontext leave functions without their exit hooks. These stand in for the
 * libraries' own, and first end the frames that the jump drops, or switch to another track. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>

#include "fibers.h"
#include "guard.h"
#include "hooks.h"
#include "machine.h"

/* Each is defined under another name, since headers may redirect the true one. */
#define STANDS_IN_FOR(name) __asm__(#name)

typedef void any_function(void);

enum {
    LONGJMP,
    BARE_LONGJMP,
    SIGLONGJMP,
    CHECKED_LONGJMP,
    SETCONTEXT,
    SWAPCONTEXT,
    BEGIN_CATCH,
    REALS
};

static any_function *real(int which)
{
    static const char *const names[REALS] = {"longjmp",          "_longjmp",   "siglongjmp",
                                             "__longjmp_chk",    "setcontext", "swapcontext",
                                             "__cxa_begin_catch"};
    static any_function *_Atomic reals[REALS];
    if (!reals[which]) {
        union {
            void *data;
            any_function *code;
        } found = {dlsym(RTLD_NEXT, names[which])};
        reals[which] = found.code;
    }
    return reals[which];
}

/* ---- Landing ---- */

static bool is_on_signal_stack(void)
{
    stack_t alternate;
    return sigaltstack(NULL, &alternate) == 0 && alternate.ss_flags & SS_ONSTACK;
}

/* On one stack, all between here and there is dropped. A jump down, if it is not out of a signal
 * handler, is to a stack that we know nothing of. */
static void land(tracer_t *tracer, fiber *on, uintptr_t stack)
{
    int saved = errno;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (!fiber_switch(tracer, on, false)) {
        if (here < stack || is_on_signal_stack())
            tracer_frames_drop(tracer, here, stack);
    } else if (fibers_are_ours()) {
        tracer_frames_drop(tracer, 0, stack);
    }
    errno = saved;
}

/* ---- longjmp ---- */

static uintptr_t secret;

__attribute__((noinline)) static uintptr_t callers_stack(void)
{
    __asm__ volatile("");
    return (uintptr_t)__builtin_dwarf_cfa();
}

/* dlsym is no call for a signal handler, so all are looked up at the start. */
__attribute__((constructor)) static void prepare_jumps(void)
{
    jmp_buf known;
    for (int which = 0; which < REALS; which++)
        real(which);
    if (_setjmp(known) == 0 && machine_hidden_stack(known))
        secret = machine_hidden_stack(known) ^ callers_stack();
}

static _Noreturn void jump(int which, struct __jmp_buf_tag *target, int value)
{
    tracer_t *tracer = hooks_tracer();
    uintptr_t stack = machine_hidden_stack(target) ^ secret;
    if (tracer && stack)
        land(tracer, fiber_holding(stack), stack);
    ((void (*)(struct __jmp_buf_tag *, int))real(which))(target, value);
    __builtin_unreachable();
}

#define DEFINE_JUMP(name, which)                                                                   \
    EXPORTED void jump_##which(struct __jmp_buf_tag *target, int value) STANDS_IN_FOR(name);       \
    void jump_##which(struct __jmp_buf_tag *target, int value)                                     \
    {                                                                                              \
        jump(which, target, value);                                                                \
    }

DEFINE_JUMP(longjmp, LONGJMP)
DEFINE_JUMP(_longjmp, BARE_LONGJMP)
DEFINE_JUMP(siglongjmp, SIGLONGJMP)
DEFINE_JUMP(__longjmp_chk, CHECKED_LONGJMP)

/* ---- Exceptions: gcc runs the exit hooks as it unwinds, but clang does not ---- */

/* This keeps libstdc++ linked, so that there is a real one even for a plug-in of a C program. */
void *cxa_get_globals(void) STANDS_IN_FOR(__cxa_get_globals);
__attribute__((used)) static void *(*const needs_the_runtime)(void) = cxa_get_globals;

EXPORTED void *begin_catch(void *exception) STANDS_IN_FOR(__cxa_begin_catch);

void *begin_catch(void *exception)
{
    tracer_frames_drop(hooks_tracer(), 0, (uintptr_t)__builtin_dwarf_cfa() - PLACE_OUTLASTS_CATCH);
    return ((void *(*)(void *))real(BEGIN_CATCH))(exception);
}

/* ---- Contexts ---- */

/* If a swapcontext returns while this is false, a fiber has ended and gone on to its uc_link. */
static THREAD_LOCAL bool is_resuming;

/* A function of its own, so that the contexts which it saves can be told by their next instruction.
 */
__attribute__((noinline)) static int suspend(any_function *swap, ucontext_t *saved,
                                             const ucontext_t *target)
{
    volatile int result = ((int (*)(ucontext_t *, const ucontext_t *))swap)(saved, target);
    return result;
}

/* A suspended context finds its own track as it resumes. One from makecontext begins at the top of
 * its stack, and any other is from getcontext. */
__attribute__((noinline)) static void leave_for(const ucontext_t *target)
{
    enum { SIZE_OF_SUSPEND = 256, ROOM_FOR_ARGUMENTS = 512 };
    tracer_t *tracer = hooks_tracer();
    machine_state state = machine_state_of(target);
    is_resuming = state.next - (uintptr_t)suspend < SIZE_OF_SUSPEND;
    if (!tracer || !state.stack || is_resuming)
        return;
    uintptr_t low = (uintptr_t)target->uc_stack.ss_sp, high = low + target->uc_stack.ss_size;
    bool is_new = state.stack > low && high - state.stack < ROOM_FOR_ARGUMENTS;
    land(tracer, is_new ? fiber_start(tracer, low, high) : fiber_holding(state.stack - 1),
         state.stack);
}

/* Perhaps on another thread than it left, so this must not share an address of thread-local data
 * with its caller. */
__attribute__((noinline)) static void resume_on(fiber *own)
{
    int saved = errno;
    tracer_t *tracer = hooks_tracer();
    if (tracer)
        fiber_switch(tracer, own, !is_resuming);
    is_resuming = false;
    errno = saved;
}

EXPORTED int swap_context(ucontext_t *saved, const ucontext_t *target) STANDS_IN_FOR(swapcontext);
EXPORTED int set_context(const ucontext_t *target) STANDS_IN_FOR(setcontext);

int swap_context(ucontext_t *saved, const ucontext_t *target)
{
    fiber *own = fiber_current();
    leave_for(target);
    int result = suspend(real(SWAPCONTEXT), saved, target);
    resume_on(own);
    return result;
}

int set_context(const ucontext_t *target)
{
    leave_for(target);
    return ((int (*)(const ucontext_t *))real(SETCONTEXT))(target);
}
