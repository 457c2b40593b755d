#include "arch/arch.h"

#include "system.h"

#include <cpuid.h>
#include <errno.h>
#include <ucontext.h>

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

uintptr_t arch_instruction_of(const void *context)
{
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

uintptr_t arch_stack_of(const void *context)
{
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RSP];
}

uintptr_t arch_register_of(const void *context, size_t dwarf_number)
{
    static const uint8_t registers[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                                        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[registers[dwarf_number % sizeof registers]];
}

/* A call pushes its return address. */
bool arch_may_share_stack_pointer(const void *context, uintptr_t start, uintptr_t end)
{
    (void)context;
    (void)start;
    (void)end;
    return false;
}

bool arch_follows_system_call(const void *context)
{
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    return registers[REG_RCX] == registers[REG_RIP];
}

enum { SYSTEM_CALL_BYTES = 2 };

/* The instruction leaves its own end in rcx, and the flags in r11. */
SystemCallState arch_system_call_of(const void *context, long *number, uintptr_t arguments[6])
{
    static const uint8_t places[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *end = (const uint8_t *)registers[REG_RCX];
    const bool is_restarted = registers[REG_RCX] == registers[REG_RIP] + SYSTEM_CALL_BYTES;
    const bool has_failed = registers[REG_RCX] == registers[REG_RIP] && registers[REG_RAX] == -EINTR;
    if ((!is_restarted && !has_failed) || registers[REG_R11] != registers[REG_EFL] || end[-2] != 0x0f ||
        end[-1] != 0x05)
        return SYSTEM_CALL_NONE;
    *number = registers[REG_RAX];
    for (size_t i = 0; i < sizeof places; i++)
        arguments[i] = (uintptr_t)registers[places[i]];
    return is_restarted ? SYSTEM_CALL_RESTARTED : SYSTEM_CALL_FAILED;
}

void arch_fail_system_call(void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    registers[REG_RIP] += SYSTEM_CALL_BYTES;
    registers[REG_RAX] = -EINTR;
}
