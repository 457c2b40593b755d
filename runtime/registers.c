#include "registers.h"

#include "system.h"

#include <cpuid.h>

/* footpath_enter for a function's first instructions: the unit is on the stack, and only the flags change. */
__asm__(".pushsection .text\n"
        ".globl footpath_enter_from_probe\n"
        ".type footpath_enter_from_probe, @function\n"
        "footpath_enter_from_probe:\n"
        "    endbr64\n"
        "    push %rbp\n"
        "    mov %rsp, %rbp\n"
        "    push %rdi\n"
        "    push %r11\n"
        "    and $-16, %rsp\n"
        "    mov 16(%rbp), %rdi\n"
        "    call footpath_enter@PLT\n"
        "    mov -8(%rbp), %rdi\n"
        "    mov -16(%rbp), %r11\n"
        "    leave\n"
        "    ret\n"
        ".size footpath_enter_from_probe, . - footpath_enter_from_probe\n"
        ".popsection\n");

enum {
    SAVED_STATES = 0xe7, /* x87, SSE, AVX and AVX-512. */
    LEGACY_BYTES = 512,
    HEADER_BYTES = 64,
};

static bool has_xsave(void)
{
    static int answer = -1;
    if (answer < 0) {
        unsigned a = 0, b = 0, features = 0, d = 0;
        __cpuid(1, a, b, features, d);
        answer = (features & bit_OSXSAVE) != 0;
    }
    return answer;
}

void vectors_save(Vectors *vectors)
{
    zero_bytes(vectors->bytes + LEGACY_BYTES, HEADER_BYTES);
    if (has_xsave())
        __asm__ volatile("xsave64 %0" : "+m"(*vectors) : "a"(SAVED_STATES), "d"(0) : "memory");
    else
        __asm__ volatile("fxsave64 %0" : "+m"(*vectors) : : "memory");
}

void vectors_restore(const Vectors *vectors)
{
    if (has_xsave())
        __asm__ volatile("xrstor64 %0" : : "m"(*vectors), "a"(SAVED_STATES), "d"(0) : "memory");
    else
        __asm__ volatile("fxrstor64 %0" : : "m"(*vectors) : "memory");
}
