#include "capture/traps/tracee.h"

#include "capture/traps/statuses.h"
#include "capture/traps/x86_64/encoding.h"

#include <elf.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct user_regs_struct Registers;

enum { CALL_BYTES = 2, RESTART_WITHOUT_HANDLER = 514 };

static Registers registers_of(const Tracee *tracee)
{
    Registers registers = {0};
    ptrace(PTRACE_GETREGS, tracee->id, NULL, &registers);
    return registers;
}

static void set_registers(const Tracee *tracee, Registers registers)
{
    ptrace(PTRACE_SETREGS, tracee->id, NULL, &registers);
}

/* Sets errno to 0 if it could be read. */
static uint64_t word_at(const Tracee *tracee, uint64_t address)
{
    uint64_t word = 0;
    errno = pread(tracee->memory, &word, sizeof word, (off_t)address) == sizeof word ? 0 : EFAULT;
    return word;
}

uint64_t tracee_instruction(const Tracee *tracee)
{
    return (uint64_t)ptrace(PTRACE_PEEKUSER, tracee->id, offsetof(Registers, rip), NULL);
}

void tracee_set_instruction(const Tracee *tracee, uint64_t address)
{
    ptrace(PTRACE_POKEUSER, tracee->id, offsetof(Registers, rip), address);
}

uint64_t tracee_argument(const Tracee *tracee, unsigned index)
{
    const Registers now = registers_of(tracee);
    return (const uint64_t[]){now.rdi, now.rsi, now.rdx, now.r10, now.r8, now.r9}[index];
}

uint64_t tracee_clone_flags(const Tracee *tracee)
{
    const Registers now = registers_of(tracee);
    if (now.orig_rax == SYS_clone3)
        return word_at(tracee, now.rdi);
    return now.orig_rax == SYS_clone ? now.rdi : now.orig_rax == SYS_vfork ? CLONE_VM : 0;
}

bool tracee_takes(const Tracee *tracee, const uint8_t *jump)
{
    jump = skip_prefixes(jump);
    const unsigned condition = jump[*jump == 0x0f] & 15;
    const uint64_t flags = registers_of(tracee).eflags;
    const bool carry = flags & 1, parity = flags >> 2 & 1, zero = flags >> 6 & 1, sign = flags >> 7 & 1,
               overflow = flags >> 11 & 1;
    const bool holds[] = {
        overflow, carry, zero, carry || zero, sign, parity, sign != overflow, zero || sign != overflow};
    return holds[condition / 2] != condition % 2;
}

bool tracee_target_of(const Tracee *tracee, const uint8_t *jump, uint64_t *target)
{
    const Registers now = registers_of(tracee);
    const uint64_t values[] = {now.rax, now.rcx, now.rdx, now.rbx, now.rsp, now.rbp, now.rsi, now.rdi,
                               now.r8,  now.r9,  now.r10, now.r11, now.r12, now.r13, now.r14, now.r15};
    jump = skip_prefixes(jump);
    const unsigned rex = (*jump & 0xf0) == 0x40 ? *jump++ : 0, mode = jump[1] >> 6;
    const bool has_index = mode != 3 && (jump[1] & 7) == 4;
    const unsigned last = jump[1 + has_index], index = (last >> 3 & 7) | (rex & 2) << 2;
    const bool lacks_base = !mode && (last & 7) == 5;
    *target = lacks_base ? 0 : values[(last & 7) | (rex & 1) << 3];
    if (mode == 3)
        return true;
    int32_t displacement = mode == 1 ? (int8_t)jump[2 + has_index] : 0;
    if (mode == 2 || lacks_base)
        memcpy(&displacement, jump + 2 + has_index, sizeof displacement);
    *target = word_at(tracee, *target + (uint64_t)(int64_t)displacement +
                                  (has_index && index != 4 ? values[index] << (last >> 6) : 0));
    return !errno;
}

void tracee_return(const Tracee *tracee)
{
    Registers now = registers_of(tracee);
    now.rip = word_at(tracee, now.rsp);
    now.rsp += sizeof now.rip;
    set_registers(tracee, now);
}

void tracee_leave_stub(const Tracee *tracee, uint32_t stack_bytes, bool has_saved)
{
    Registers now = registers_of(tracee);
    now.rcx = has_saved ? word_at(tracee, now.rsp) : now.rcx;
    now.rsp += stack_bytes;
    set_registers(tracee, now);
}

/* To the next start or end of a system call. Only a stop cannot be blocked, and that is sent again later. */
static bool run_to_call(Tracee *tracee, bool *is_stop_due)
{
    int status = 0;
    while (!tracee->has_status && !ptrace(PTRACE_SYSCALL, tracee->id, NULL, 0) &&
           statuses_wait_for(tracee->id, &status) > 0) {
        if (WIFSTOPPED(status) && WSTOPSIG(status) == CALL_STOP)
            return true;
        *is_stop_due |= WIFSTOPPED(status) && WSTOPSIG(status) != SIGTRAP;
        tracee->has_status = !WIFSTOPPED(status) || status >> 16 == PTRACE_EVENT_EXEC;
        tracee->status = status;
    }
    return false;
}

/* Until it has, the kernel would overwrite the register that a call's number goes in. */
static bool finish_call(Tracee *tracee, bool *is_stop_due)
{
    const bool was_in_call = tracee->is_in_call;
    tracee->is_in_call = false;
    return !was_in_call || run_to_call(tracee, is_stop_due);
}

/* The kernel then takes it to be in no call, and so restarts none. */
static void set_call(const Tracee *tracee, uint64_t instruction, long number, const uint64_t *given)
{
    Registers now = registers_of(tracee);
    now.orig_rax = UINT64_MAX;
    now.rax = (uint64_t)number;
    now.rip = instruction;
    now.rdi = given[0], now.rsi = given[1], now.rdx = given[2], now.r10 = given[3], now.r8 = given[4],
    now.r9 = given[5];
    set_registers(tracee, now);
}

uint64_t tracee_put_on_stack(const Tracee *tracee, const void *data, size_t bytes)
{
    const uint64_t place = (registers_of(tracee).rsp - RED_ZONE - bytes) & -sizeof(uint64_t);
    return pwrite(tracee->memory, data, bytes, (off_t)place) == (ssize_t)bytes ? place : 0;
}

long tracee_call(Tracee *tracee, long number, const uint64_t arguments[6], void *data, size_t bytes)
{
    bool is_stop_due = false;
    if (!tracee->call_instruction || !finish_call(tracee, &is_stop_due))
        return -ESRCH;
    const Registers before = registers_of(tracee);
    const uint64_t place = data ? tracee_put_on_stack(tracee, data, bytes) : 0;
    uint64_t given[6], mask = 0, *words = data;
    for (size_t i = 0; i < 6; i++)
        given[i] = arguments[i] == TRACEE_DATA ? place : arguments[i];
    ptrace(PTRACE_GETSIGMASK, tracee->id, sizeof mask, &mask);
    ptrace(PTRACE_SETSIGMASK, tracee->id, sizeof mask, &(uint64_t){UINT64_MAX});
    set_call(tracee, tracee->call_instruction, number, given);
    for (int stops = 0; stops < 2; stops++)
        if (!run_to_call(tracee, &is_stop_due))
            return -ESRCH;
    const long result = (long)registers_of(tracee).rax;
    for (size_t i = 0; i < bytes / sizeof *words; i++)
        words[i] = word_at(tracee, place + i * sizeof *words);
    set_registers(tracee, before);
    ptrace(PTRACE_SETSIGMASK, tracee->id, sizeof mask, &mask);
    if (is_stop_due)
        syscall(SYS_tkill, tracee->id, SIGSTOP);
    return result;
}

SystemCall tracee_last_call(const Tracee *tracee)
{
    const Registers now = registers_of(tracee);
    return (SystemCall){(long)now.orig_rax, (long)now.rax, {now.rdi, now.rsi, now.rdx, now.r10, now.r8, now.r9}};
}

void tracee_call_again(const Tracee *tracee, const SystemCall *call)
{
    set_call(tracee, tracee_instruction(tracee) - CALL_BYTES, call->number, call->arguments);
}

void tracee_end_call(const Tracee *tracee, const SystemCall *call, bool is_made)
{
    set_call(tracee, tracee_instruction(tracee) + (is_made ? 0 : CALL_BYTES), call->result, call->arguments);
    ptrace(PTRACE_POKEUSER, tracee->id, offsetof(Registers, orig_rax), call->number);
}

void tracee_mend_interruption(const Tracee *tracee)
{
    Registers now = registers_of(tracee);
    if ((long)now.rax != -EINTR || (long)now.orig_rax < 0 || now.orig_rax == SYS_close || now.orig_rax == SYS_connect)
        return;
    now.rax = (uint64_t)-RESTART_WITHOUT_HANDLER;
    set_registers(tracee, now);
}

/* The stack has the number of arguments, those, the environment and the auxiliary vector. */
bool tracee_repeat_exec(Tracee *tracee)
{
    if (!tracee->call_instruction || !finish_call(tracee, &(bool){false}))
        return false;
    const Registers now = registers_of(tracee);
    const uint64_t arguments = now.rsp + sizeof now.rsp,
                   environment = arguments + (word_at(tracee, now.rsp) + 1) * sizeof now.rsp;
    uint64_t at = environment;
    while (word_at(tracee, at) && !errno)
        at += sizeof at;
    for (at += sizeof at; word_at(tracee, at) != AT_EXECFN; at += sizeof(Elf64_auxv_t))
        if (errno || !word_at(tracee, at))
            return false;
    set_call(tracee, tracee->call_instruction, SYS_execve,
             (const uint64_t[6]){word_at(tracee, at + sizeof at), arguments, environment});
    return true;
}

uint64_t tracee_call_offset(void)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    const char *found = header ? memmem(header, header->e_shoff, "\x0f\x05", 2) : NULL;
    return found ? (uint64_t)(found - (const char *)header) : 0;
}
