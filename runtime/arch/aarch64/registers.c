#include "arch/arch.h"

#include "system.h"

#include <errno.h>
#include <ucontext.h>

#define EACH_VECTOR(instruction)                                                                                       \
    ".arch_extension fp\n\t.arch_extension simd\n\t"                                                                   \
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n\t" instruction    \
    " q\\n, [%0, #16 * \\n]\n\t.endr\n\t"

/* Code that uses SVE has had its registers saved by the entry point that it called. */
void vectors_save(Vectors *vectors)
{
    __asm__ volatile(EACH_VECTOR("str") "mrs x16, fpsr\n\tstr x16, [%0, #512]" : : "r"(vectors) : "x16", "memory");
}

void vectors_restore(const Vectors *vectors)
{
    __asm__ volatile(EACH_VECTOR("ldr") "ldr x16, [%0, #512]\n\tmsr fpsr, x16" : : "r"(vectors) : "x16", "memory");
}

static const mcontext_t *machine_of(const void *context)
{
    return &((const ucontext_t *)context)->uc_mcontext;
}

uintptr_t arch_instruction_of(const void *context)
{
    return machine_of(context)->pc;
}

uintptr_t arch_stack_of(const void *context)
{
    return machine_of(context)->sp;
}

enum { NUMBER_REGISTER = 8, LINK_REGISTER = 30, STACK_REGISTER = 31 };

uintptr_t arch_register_of(const void *context, size_t dwarf_number)
{
    return dwarf_number < STACK_REGISTER ? machine_of(context)->regs[dwarf_number] : arch_stack_of(context);
}

/* Once a function has made a call, the link register points into it. */
bool arch_may_share_stack_pointer(const void *context, uintptr_t start, uintptr_t end)
{
    return arch_register_of(context, LINK_REGISTER) - start >= end - start;
}

static bool is_system_call(uintptr_t address)
{
    static const uint32_t svc = 0xd4000001;
    return can_be_read((const void *)address, sizeof svc) && *(const uint32_t *)address == svc;
}

bool arch_follows_system_call(const void *context)
{
    return is_system_call(arch_instruction_of(context) - sizeof(uint32_t));
}

/* A call that is restarted looks like one that has yet to be made. These may fail with EINTR either way. */
static bool may_block(long number)
{
    static const short calls[] = {
        SYS_read,      SYS_readv,        SYS_pread64,         SYS_write,    SYS_writev,   SYS_pwrite64, SYS_ioctl,
        SYS_openat,    SYS_flock,        SYS_fcntl,           SYS_wait4,    SYS_waitid,   SYS_accept,   SYS_accept4,
        SYS_connect,   SYS_recvfrom,     SYS_recvmsg,         SYS_recvmmsg, SYS_sendto,   SYS_sendmsg,  SYS_futex,
        SYS_getrandom, SYS_mq_timedsend, SYS_mq_timedreceive, SYS_sendmmsg, SYS_sendfile, SYS_splice};
    bool may = false;
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        may |= calls[i] == number;
    return may;
}

/* One that has failed has lost its first argument. */
SystemCallState arch_system_call_of(const void *context, long *number, uintptr_t arguments[6])
{
    const uintptr_t next = arch_instruction_of(context);
    for (size_t i = 0; i < 6; i++)
        arguments[i] = arch_register_of(context, i);
    *number = (long)arch_register_of(context, NUMBER_REGISTER);
    if (arguments[0] == (uintptr_t)-EINTR && arch_follows_system_call(context))
        return SYSTEM_CALL_FAILED;
    return may_block(*number) && is_system_call(next) ? SYSTEM_CALL_RESTARTED : SYSTEM_CALL_NONE;
}

void arch_fail_system_call(void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    machine->pc += sizeof(uint32_t);
    machine->regs[0] = (uintptr_t)-EINTR;
}
