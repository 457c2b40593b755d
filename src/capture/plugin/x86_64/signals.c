#include "capture/plugin/signals.h"

#include "capture/plugin/thread.h"

#include <signal.h>
#include <ucontext.h>

enum { MOST_NESTED_SIGNALS = 16 };

/* The kernel's frame: a return address, its own ucontext, which has a shorter mask than libc's, and a siginfo. */
enum { WORD = 8, FRAME_BYTES = WORD + offsetof(ucontext_t, uc_sigmask) + WORD + sizeof(siginfo_t) };

/* How QEMU's CPUX86State begins. */
typedef struct {
    uint64_t rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi;
} Registers;

typedef struct {
    const GuestBlock *block;
    uint64_t frame;
} Interruption;

static _Thread_local Registers *registers;
static _Thread_local uint64_t returning_frame;

/* A handler that leaves by longjmp leaves its entry behind, so the oldest give way. */
static _Thread_local Interruption interruptions[MOST_NESTED_SIGNALS];
static _Thread_local uint32_t depth;

/* The plugin interface has no registers, but translated code keeps their address in the host's frame pointer. */
void signals_find_registers(unsigned processor G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    registers = *(Registers **)__builtin_frame_address(0);
}

static bool is_entering_handler(const GuestBlock *to)
{
    return registers && registers->rdx == registers->rsp + WORD && crossing_handler_of(registers->rdi) == to->address;
}

/* QEMU 7.2 enters a handler with its stack a word off the ABI's alignment, so that one that spills a vector faults. */
static void align_frame(void)
{
    if (registers->rsp % 16)
        return;
    memmove(pointer_of(registers->rsp - WORD), pointer_of(registers->rsp), FRAME_BYTES);
    registers->rsp -= WORD;
    registers->rsi -= WORD;
    registers->rdx -= WORD;
}

static bool has_faulted_in(const GuestBlock *block)
{
    const uint64_t signal = registers->rdi;
    const ucontext_t *context = pointer_of(registers->rdx);
    return (signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL) &&
           (uint64_t)context->uc_mcontext.gregs[REG_RIP] - block->address < block->size;
}

static const GuestBlock *unfinished(const GuestBlock *block)
{
    uint64_t *known = pair_table_at(&self.counters, (uintptr_t)block, 0);
    *known = *known ? *known : (uintptr_t)block_without_exits(block);
    return pointer_of(*known);
}

void signals_interrupt(const GuestBlock *from, const GuestBlock *to)
{
    thread_page()->suspended += block_is_kept(from);
    if (!is_entering_handler(to))
        return;
    align_frame();
    interruptions[depth++ % MOST_NESTED_SIGNALS] =
        (Interruption){has_faulted_in(from) ? unfinished(from) : from, registers->rsp};
}

void signals_note_return(void)
{
    returning_frame = registers->rsp - WORD;
}

void signals_resume(void)
{
    self.last = &no_block;
    for (uint32_t back = 1; back <= MIN(depth, MOST_NESTED_SIGNALS); back++) {
        if (interruptions[(depth - back) % MOST_NESTED_SIGNALS].frame != returning_frame)
            continue;
        self.last = interruptions[(depth - back) % MOST_NESTED_SIGNALS].block;
        while (back--)
            interruptions[--depth % MOST_NESTED_SIGNALS] = (Interruption){0};
        break;
    }
    thread_page()->suspended -= block_is_kept(self.last);
}

uint64_t signals_suspended(void)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < MOST_NESTED_SIGNALS; i++)
        count += interruptions[i].block && block_is_kept(interruptions[i].block);
    return count;
}
