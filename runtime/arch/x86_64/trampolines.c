/* The entry points that the assembly in src/target calls. */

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

/*
 * A probe calls these from a stub outside its function, 128 bytes below its stack pointer, having pushed where it goes
 * on and then its argument. They tell a debugger that the function called them itself.
 */
#define FROM_PROBE(name)                                                                                               \
    __asm__(".pushsection .text\n"                                                                                     \
            ".globl " #name "_from_probe\n"                                                                            \
            ".type " #name "_from_probe, @function\n" #name "_from_probe:\n"                                           \
            "    .cfi_startproc\n"                                                                                     \
            "    .cfi_def_cfa_offset 152\n"                                                                            \
            "    .cfi_offset %rip, -136\n"                                                                             \
            "    endbr64\n"                                                                                            \
            "    push %rbp\n"                                                                                          \
            "    mov %rsp, %rbp\n"                                                                                     \
            "    .cfi_def_cfa %rbp, 160\n"                                                                             \
            "    .cfi_offset %rbp, -160\n"                                                                             \
            "    push %rdi\n"                                                                                          \
            "    push %rsi\n"                                                                                          \
            "    push %r11\n"                                                                                          \
            "    .cfi_offset %rdi, -168\n"                                                                             \
            "    .cfi_offset %rsi, -176\n"                                                                             \
            "    and $-16, %rsp\n"                                                                                     \
            "    mov 16(%rbp), %rdi\n"                                                                                 \
            "    mov 24(%rbp), %rsi\n"                                                                                 \
            "    call " #name "@PLT\n"                                                                                 \
            "    mov -8(%rbp), %rdi\n"                                                                                 \
            "    mov -16(%rbp), %rsi\n"                                                                                \
            "    mov -24(%rbp), %r11\n"                                                                                \
            "    leave\n"                                                                                              \
            "    ret\n"                                                                                                \
            "    .cfi_endproc\n"                                                                                       \
            ".size " #name "_from_probe, . - " #name "_from_probe\n"                                                   \
            ".popsection\n")

FROM_PROBE(footpath_trace_overflow);
FROM_PROBE(footpath_trace_entry);
