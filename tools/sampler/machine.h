/* What unwinding must know of the processor. Registers go by their DWARF numbers. */
#ifndef TOOLS_SAMPLER_MACHINE_H
#define TOOLS_SAMPLER_MACHINE_H

#include <stdint.h>
#include <string.h>
#include <sys/user.h>

#if defined(__x86_64__)

enum { MACHINE_FP = 6, MACHINE_SP = 7, MACHINE_PC = 16, MACHINE_REGISTERS };

#define MACHINE_CODE_BITS UINT64_MAX

/* AX to IP, and R8 to R15. The kernel writes them in that order. */
#define MACHINE_PERF_REGISTERS UINT64_C(0xff01ff)

static inline void machine_from_perf(uint64_t *registers, const uint64_t *values)
{
    static const unsigned char numbers[] = {0, 3, 2,  1,  4,  5,  6,  7, 16,
                                            8, 9, 10, 11, 12, 13, 14, 15};
    for (int i = 0; i < MACHINE_REGISTERS; i++)
        registers[numbers[i]] = values[i];
}

static inline void machine_from_ptrace(uint64_t *registers, const struct user_regs_struct *r)
{
    const uint64_t values[] = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
                               r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
                               r->r12, r->r13, r->r14, r->r15, r->rip};
    memcpy(registers, values, sizeof values);
}

#elif defined(__aarch64__)

enum { MACHINE_FP = 29, MACHINE_SP = 31, MACHINE_PC = 32, MACHINE_REGISTERS };

/* The bits above these may hold a return address's signature. */
#define MACHINE_CODE_BITS ((UINT64_C(1) << 48) - 1)

#define MACHINE_PERF_REGISTERS ((UINT64_C(1) << MACHINE_REGISTERS) - 1)

static inline void machine_from_perf(uint64_t *registers, const uint64_t *values)
{
    memcpy(registers, values, MACHINE_REGISTERS * sizeof *values);
}

static inline void machine_from_ptrace(uint64_t *registers, const struct user_regs_struct *r)
{
    memcpy(registers, r->regs, sizeof r->regs);
    registers[MACHINE_SP] = r->sp;
    registers[MACHINE_PC] = r->pc;
}

#endif

#endif
