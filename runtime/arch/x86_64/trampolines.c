/* The entry points that the assembly in src/target calls. */

/*
 * A probe calls these having pushed their arguments. The result replaces the first,
 * and only the flags change.
 */
#define WITH_RESULT(name)                                                                                              \
    __asm__(".pushsection .text\n"                                                                                     \
            ".globl " #name "_from_probe\n"                                                                            \
            ".type " #name "_from_probe, @function\n" #name "_from_probe:\n"                                           \
            "    endbr64\n"                                                                                            \
            "    push %rbp\n"                                                                                          \
            "    mov %rsp, %rbp\n"                                                                                     \
            "    push %rdi\n"                                                                                          \
            "    push %rsi\n"                                                                                          \
            "    push %r11\n"                                                                                          \
            "    push %rax\n"                                                                                          \
            "    and $-16, %rsp\n"                                                                                     \
            "    mov 16(%rbp), %rdi\n"                                                                                 \
            "    mov 24(%rbp), %rsi\n"                                                                                 \
            "    call " #name "@PLT\n"                                                                                 \
            "    mov %rax, 16(%rbp)\n"                                                                                 \
            "    mov -8(%rbp), %rdi\n"                                                                                 \
            "    mov -16(%rbp), %rsi\n"                                                                                \
            "    mov -24(%rbp), %r11\n"                                                                                \
            "    mov -32(%rbp), %rax\n"                                                                                \
            "    leave\n"                                                                                              \
            "    ret\n"                                                                                                \
            ".size " #name "_from_probe, . - " #name "_from_probe\n"                                                   \
            ".popsection\n")

WITH_RESULT(footpath2_attach);
WITH_RESULT(footpath2_push);
WITH_RESULT(footpath2_pop);
WITH_RESULT(footpath2_step_back);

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

FROM_PROBE(footpath2_trace_overflow);
FROM_PROBE(footpath2_trace_entry);
