#include "frames/stacks.h"

#include "system.h"

#include <signal.h>
#include <sys/resource.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the loader defines it. */
extern void *__libc_stack_end;

static const uintptr_t largest_stack = UINT64_C(4) << 30;

/* glibc puts a thread's storage at the top of its stack. Only the first thread's is elsewhere. */
OwnStack stack_of_thread(uint32_t thread_id, uint32_t process_id)
{
    const uintptr_t high = thread_id == process_id ? (uintptr_t)__libc_stack_end : (uintptr_t)&footpath2_thread;
    return (OwnStack){high, high, false};
}

/* The first thread's stack would grow if it were probed, and the kernel keeps other mappings out of its limit. */
static void extend_to(OwnStack *own, uintptr_t address)
{
    if (own->high == (uintptr_t)__libc_stack_end) {
        struct rlimit limit = {largest_stack, largest_stack};
        SYSTEM(prlimit64, 0, RLIMIT_STACK, NULL, &limit);
        own->low = own->high - (limit.rlim_cur < largest_stack ? limit.rlim_cur : largest_stack);
        return;
    }
    while (own->low > address && !own->is_whole) {
        const uintptr_t page = (own->low - 1) / PAGE_BYTES * PAGE_BYTES;
        own->is_whole = !can_be_read((const void *)page, 1);
        own->low = own->is_whole ? own->low : page;
    }
}

StackKind stack_kind(OwnStack *own, uintptr_t address)
{
    stack_t signals = {NULL, 0, 0};
    SYSTEM(sigaltstack, NULL, &signals);
    if (address - (uintptr_t)signals.ss_sp < signals.ss_size)
        return STACK_FOR_SIGNALS;
    if (address < own->low && own->high - address < largest_stack)
        extend_to(own, address);
    return address >= own->low && address <= own->high ? STACK_OWN : STACK_OTHER;
}
