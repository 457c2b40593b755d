#include "arch/arch.h"

long system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}

typedef uint64_t __attribute__((aligned(1), may_alias)) AnyWord;

/* zstd's memmove relies on its going upwards. */
void copy_bytes(void *to, const void *from, size_t bytes)
{
    size_t at = 0;
    for (; bytes - at >= sizeof(AnyWord); at += sizeof(AnyWord))
        *(volatile AnyWord *)((char *)to + at) = *(const AnyWord *)((const char *)from + at);
    for (; at < bytes; at++)
        ((volatile char *)to)[at] = ((const char *)from)[at];
}

void fill_bytes(void *to, int value, size_t bytes)
{
    size_t at = 0;
    for (; bytes - at >= sizeof(AnyWord); at += sizeof(AnyWord))
        *(volatile AnyWord *)((char *)to + at) = (uint8_t)value * (UINT64_MAX / UINT8_MAX);
    for (; at < bytes; at++)
        ((volatile uint8_t *)to)[at] = (uint8_t)value;
}

uintptr_t arch_ask_valgrind(const uintptr_t request[6])
{
    register uintptr_t answer __asm__("x3") = 0;
    register const uintptr_t *given __asm__("x4") = request;
    /* The rotations add up to two whole turns. */
    __asm__ volatile("ror x12, x12, #3\n\tror x12, x12, #13\n\tror x12, x12, #51\n\tror x12, x12, #61\n\t"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(given)
                     : "cc", "memory");
    return answer;
}

/* GCC has no naked functions here. Hints 25 and 29 sign and check the return address. */
__asm__(".pushsection .text\n"
        ".globl call_on_stack\n"
        ".hidden call_on_stack\n"
        ".type call_on_stack, %function\n"
        ".balign 4\n"
        "call_on_stack:\n"
        "    hint #25\n"
        "    stp x29, x30, [sp, #-16]!\n"
        "    mov x29, sp\n"
        "    mov sp, x2\n"
        "    blr x1\n"
        "    mov sp, x29\n"
        "    ldp x29, x30, [sp], #16\n"
        "    hint #29\n"
        "    ret\n"
        ".size call_on_stack, . - call_on_stack\n"
        ".popsection\n");
