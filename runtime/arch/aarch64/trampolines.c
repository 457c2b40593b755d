/*
 * The entry points that the assembly in src/target calls, having pushed x17 and then x30. Their arguments are in x16
 * and x17, and the result is in x16. Only those and the flags change.
 */

#define PAIRS(instruction)                                                                                             \
    instruction " x0, x1, [x29, #16]\n" instruction " x2, x3, [x29, #32]\n" instruction                                \
                " x4, x5, [x29, #48]\n" instruction " x6, x7, [x29, #64]\n" instruction                                \
                " x8, x18, [x29, #80]\n" instruction " x9, x10, [x29, #96]\n" instruction                              \
                " x11, x12, [x29, #112]\n" instruction " x13, x14, [x29, #128]\n"

/* A system call may clear most of these. */
#define SCALABLE(instruction)                                                                                          \
    ".arch_extension sve\n"                                                                                            \
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" instruction " p\\n, [sp, #\\n, mul vl]\n.endr\n"                 \
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" instruction      \
    " z\\n, [sp, #3 + \\n, mul vl]\n.endr\n"
#define FIRST_FAULT "p0, [sp, #16, mul vl]\n"
#define SAVE_SCALABLE                                                                                                  \
    ".arch_extension sve\naddvl sp, sp, #-32\naddvl sp, sp, #-3\n" SCALABLE("str") "rdffr p0.b\nstr " FIRST_FAULT
#define RESTORE_SCALABLE "ldr " FIRST_FAULT "wrffr p0.b\n" SCALABLE("ldr") "mov sp, x29\n"

/* Hints 25 and 29 sign and check the return address, and the first is a landing pad too. */
#define ENTRY(name, suffix, unwinding, save, restore)                                                                  \
    __asm__(".pushsection .text\n"                                                                                     \
            ".globl " #name suffix "\n"                                                                                \
            ".type " #name suffix ", %function\n"                                                                      \
            ".balign 4\n" #name suffix ":\n"                                                                           \
            ".cfi_startproc\n" unwinding "hint #25\n"                                                                  \
            "stp x29, x30, [sp, #-160]!\n"                                                                             \
            "mov x29, sp\n"                                                                                            \
            ".cfi_def_cfa x29, 176\n"                                                                                  \
            ".cfi_offset x29, -176\n" PAIRS("stp") "str x15, [x29, #144]\n" save "mov x0, x16\n"                       \
                                                   "mov x1, x17\n"                                                     \
                                                   "bl " #name "\n"                                                    \
                                                   "mov x16, x0\n" restore PAIRS("ldp") "ldr x15, [x29, #144]\n"       \
                                                                                        "ldp x29, x30, [sp], #160\n"   \
                                                                                        ".cfi_def_cfa sp, 16\n"        \
                                                                                        ".cfi_restore x29\n"           \
                                                                                        "hint #29\n"                   \
                                                                                        "ret\n"                        \
                                                                                        ".cfi_endproc\n"               \
                                                                                        ".size " #name suffix          \
                                                                                        ", . - " #name suffix "\n"     \
                                                                                        ".popsection\n")

#define FROM_PROBE(name, unwinding)                                                                                    \
    ENTRY(name, "_from_probe", unwinding, "", "");                                                                     \
    ENTRY(name, "_from_sve_probe", unwinding, SAVE_SCALABLE, RESTORE_SCALABLE)

#define ENDS_BACKTRACE ".cfi_undefined x30\n"
FROM_PROBE(footpath2_attach, ENDS_BACKTRACE);
FROM_PROBE(footpath2_push, ENDS_BACKTRACE);
FROM_PROBE(footpath2_pop, ENDS_BACKTRACE);
FROM_PROBE(footpath2_step_back, ENDS_BACKTRACE);

/* Here x17 is where the probe goes on. They tell a debugger that the function called them itself. */
#define RETURNS_TO_PROBE ".cfi_return_column 17\n.cfi_def_cfa_offset 16\n.cfi_offset x17, -16\n.cfi_offset x30, -8\n"
FROM_PROBE(footpath2_trace_overflow, RETURNS_TO_PROBE);
FROM_PROBE(footpath2_trace_entry, RETURNS_TO_PROBE);
