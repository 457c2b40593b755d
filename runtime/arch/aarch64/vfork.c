/* Much AArch64 code is tested under QEMU, whose vfork is a fork. Its child must then have frames of its own. */
#include "abi/probe.h"
#include "system.h"

#include <errno.h>

int __vfork(void);

/* No version of QEMU has robust futexes, and every kernel does. */
__attribute__((used)) static int (*choose_vfork(void))(void)
{
    return SYSTEM(get_robust_list, 0, NULL, NULL) == -ENOSYS ? footpath2_fork : __vfork;
}

/* The child would destroy a stack frame, so this jumps. It is weak, so that a program's own is kept. */
__asm__(".pushsection .text\n"
        ".weak vfork\n"
        ".type vfork, %function\n"
        ".balign 4\n"
        "vfork:\n"
        "    hint #25\n"
        "    stp x29, x30, [sp, #-16]!\n"
        "    bl choose_vfork\n"
        "    ldp x29, x30, [sp], #16\n"
        "    hint #29\n"
        "    mov x16, x0\n"
        "    br x16\n"
        ".size vfork, . - vfork\n"
        ".popsection\n");
