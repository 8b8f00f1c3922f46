/* The architecture lets only B, BL, NOP and a few traps replace one another while another core runs
 * them (Arm ARM, "Concurrent modification and execution of instructions"). */
#include "machine.h"

static const opcode BRANCH_MASK = 0xfc000000, B = 0x14000000, BL = 0x94000000;
static const opcode NOP = 0xd503201f, RET = 0xd65f03c0, BTI_C = 0xd503245f;

/* NOLINTBEGIN(performance-no-int-to-ptr) */

/* 0, which is no instruction, outside the object. */
static opcode word_at(const object *home, uintptr_t at)
{
    return object_segment(home, at, sizeof(opcode)) ? *(const opcode *)at : 0;
}

/* The low `bits` bits, as a signed number. */
static uintptr_t extend(uint64_t field, unsigned bits)
{
    return (uintptr_t)((int64_t)(field << (64 - bits)) >> (64 - bits));
}

/* A stub of the PLT begins `adrp x16, page; ldr x17, [x16, offset]`. */
static bool is_stub_of(const object *home, uintptr_t stub, hook_function *hook)
{
    stub += word_at(home, stub) == BTI_C ? sizeof(opcode) : 0;
    opcode adrp = word_at(home, stub), ldr = word_at(home, stub + sizeof(opcode));
    if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
        return false;
    uintptr_t pages = extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
    uintptr_t slot = ((stub >> 12) + pages) << 12 | (uintptr_t)(ldr >> 10 & 0x1ff) << 3;
    return object_segment(home, slot, sizeof hook) && *(hook_function *const *)slot == hook;
}

static bool branches_to(const object *home, uintptr_t at, opcode kind, hook_function *hook)
{
    opcode word = word_at(home, at);
    return (word & BRANCH_MASK) == kind &&
           is_stub_of(home, at + extend(word, 26) * sizeof word, hook);
}

/* NOLINTEND(performance-no-int-to-ptr) */

bool machine_find_call(const object *home, uintptr_t after, hook_function *hook, patch *found)
{
    uintptr_t at = after - sizeof(opcode);
    *found = (patch){at, word_at(home, at), NOP};
    return branches_to(home, at, BL, hook);
}

/* The jump cannot become a RET, so it becomes a jump to one nearby. */
bool machine_find_jump(const object *home, uintptr_t at, hook_function *hook, patch *found)
{
    enum { REACH = 1 << 14 };
    if (!branches_to(home, at, B, hook))
        return false;
    for (int distance = -1; distance > -REACH;
         distance = distance < 0 ? -distance : -distance - 1) {
        if (word_at(home, at + (uintptr_t)distance * sizeof(opcode)) == RET) {
            *found = (patch){at, word_at(home, at), B | ((opcode)distance & ~BRANCH_MASK)};
            return true;
        }
    }
    return false;
}

uintptr_t machine_hidden_stack(const struct __jmp_buf_tag *saved)
{
    enum { STACK_POINTER = 13 };
    return ((const uintptr_t *)saved)[STACK_POINTER];
}

machine_state machine_state_of(const ucontext_t *context)
{
    return (machine_state){context->uc_mcontext.sp, context->uc_mcontext.pc};
}
