/* fiber.c: switching stacks on x86-64 and AArch64. A switch saves the registers that a call must preserve. */
#include "fiber.h"

#include <stdint.h>
#include <string.h>

#define FUNCTION(name, code)                                                                                    \
  __asm__(".pushsection .text\n.p2align 4\n.globl " name "\n.hidden " name "\n.type " name ", %function\n" name \
          ":\n" code ".size " name ", . - " name "\n.popsection\n")

/* The enumerations give the words of a new fiber's frame. fiber_start calls the body that it finds in a register. */
__attribute__((visibility("hidden"))) void fiber_start(void);

/* clang-format off */
#if defined(__x86_64__)
enum { BODY_WORD = 4, ARGUMENT_WORD = 3, RETURN_WORD = 6, FRAME_WORDS = 7 };
FUNCTION("fiber_switch",
         "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
         "mov %rsp, (%rdi); mov %rsi, %rsp\n"
         "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
         "ret\n");
FUNCTION("fiber_start", ".cfi_startproc; .cfi_undefined %rip; mov %r12, %rdi; call *%rbx; .cfi_endproc\n");
#elif defined(__aarch64__)
enum { BODY_WORD = 0, ARGUMENT_WORD = 1, RETURN_WORD = 11, FRAME_WORDS = 20 };
#define EACH_PAIR(move)                                                                       \
  move " x19, x20, [sp]\n" move " x21, x22, [sp, 16]\n" move " x23, x24, [sp, 32]\n"          \
  move " x25, x26, [sp, 48]\n" move " x27, x28, [sp, 64]\n" move " x29, x30, [sp, 80]\n"      \
  move " d8, d9, [sp, 96]\n" move " d10, d11, [sp, 112]\n" move " d12, d13, [sp, 128]\n"      \
  move " d14, d15, [sp, 144]\n"
FUNCTION("fiber_switch",
         "sub sp, sp, 160\n" EACH_PAIR("stp")
         "mov x2, sp\n str x2, [x0]\n mov sp, x1\n"
         EACH_PAIR("ldp") "add sp, sp, 160\n"
         "ret\n");
FUNCTION("fiber_start", ".cfi_startproc\n .cfi_undefined x30\n mov x0, x20\n blr x19\n .cfi_endproc\n");
#else
#error "The test GPU runs on x86-64 and AArch64"
#endif
/* clang-format on */

void *fiber_create(void *top, void (*body)(void *), void *argument) {
  uintptr_t *frame = (uintptr_t *)top - FRAME_WORDS;
  memset(frame, 0, FRAME_WORDS * sizeof *frame);
  frame[BODY_WORD] = (uintptr_t)body;
  frame[ARGUMENT_WORD] = (uintptr_t)argument;
  frame[RETURN_WORD] = (uintptr_t)fiber_start;
  return frame;
}
