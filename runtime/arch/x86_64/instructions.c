#include "arch/arch.h"

long system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

void copy_bytes(void *to, const void *from, size_t bytes)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

void fill_bytes(void *to, int value, size_t bytes)
{
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(bytes) : "a"(value) : "memory");
}

uintptr_t arch_ask_valgrind(const uintptr_t request[6])
{
    uintptr_t answer = 0;
    /* The rotations add up to two whole turns. */
    __asm__ volatile("rolq $3, %%rdi\n\trolq $13, %%rdi\n\trolq $61, %%rdi\n\trolq $51, %%rdi\n\txchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(request)
                     : "cc", "memory");
    return answer;
}

__attribute__((naked)) void call_on_stack(void *argument, void (*function)(void *), void *stack_end)
{
    __asm__("push %rbp\n\t"
            "mov %rsp, %rbp\n\t"
            "mov %rdx, %rsp\n\t"
            "call *%rsi\n\t"
            "leave\n\t"
            "ret");
}
