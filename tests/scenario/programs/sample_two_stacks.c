/* Works on a second stack, which only the unwind tables tie to the first, as OCaml 5 does. */
#include <stdlib.h>
#include <time.h>

void caml_runstack(void (*work)(void), void *top);

__asm__(".text\n"
        ".globl caml_runstack\n"
        ".type caml_runstack, @function\n"
        "caml_runstack: .cfi_startproc\n"
        "  push %rbx; .cfi_adjust_cfa_offset 8; .cfi_offset %rbx, -16\n"
        "  mov %rsp, %rbx; .cfi_def_cfa_register %rbx\n"
        "  mov %rsi, %rsp\n"
        "  call *%rdi\n"
        "  mov %rbx, %rsp; .cfi_def_cfa_register %rsp\n"
        "  pop %rbx; .cfi_adjust_cfa_offset -8\n"
        "  ret; .cfi_endproc\n"
        ".size caml_runstack, . - caml_runstack\n");

static void work(void)
{
    while (clock() < CLOCKS_PER_SEC)
        for (volatile int i = 0; i < 1000000; i++) {
        }
}

int main(void)
{
    static _Alignas(16) char stack[1 << 18];
    caml_runstack(work, stack + sizeof stack);
    return EXIT_SUCCESS;
}
