#include "target/target.h"

#include "abi/cells.h"
#include "abi/trace.h"

#include <elf.h>

#define IN_CHUNK "$$0x1f00"
#define BIAS "64"
_Static_assert(TOP_IN_CHUNK == 0x1f00 && TOP_BIAS == 64 && offsetof(ProbeThread, top) == 0, "as spelled here");

/* The function is compiled as if there were no call: a leaf stays a leaf. */
#define CALL(function, push_arguments, pop_results)                                                                    \
    "BEGIN_CALL" push_arguments "\n\tcall *" function "_from_probe@GOTPCREL(%rip)\n\t" pop_results "\n\tEND_CALL"

/* Ends a piece. A jump to .Lslow runs the code, out of line, and comes back to .Ldone. */
#define SLOWLY(code) ".subsection 1\n.Lslow${:uid}:\n\t" code "jmp .Ldone${:uid}\n\t.previous"
#define DONE ".Ldone${:uid}:\n\t"

#define FIND_COUNTERS                                                                                                  \
    "movq $1, $0\n\tmovq (THREAD,$0), $0\n\ttestq $0, $0\n\tjz .Lslow${:uid}\n" DONE SLOWLY(                           \
        CALL("footpath2_attach", "leaq $1, $0\n\tpushq $0", "popq $0"))

#define PUSH_SLOWLY CALL("footpath2_push", "pushq $1", "popq $0")
#define STORE_STACK "movq %rsp, -" BIAS "-${2:c}($0)\n\t"
#define PUSH_FRAME                                                                                                     \
    "movq (THREAD), $0\n\taddq $1, $0\n\ttestl " IN_CHUNK                                                              \
    ", ${0:k}\n\tjz .Lslow${:uid}\n\tmovq $0, (THREAD)\n" DONE STORE_STACK                                             \
    SLOWLY(PUSH_SLOWLY)

#define FIND_FRAME                                                                                                     \
    "movq (THREAD), $0\n\tleal -${2:c}($0), ${1:k}\n\ttestl " IN_CHUNK ", ${1:k}\n\tjz .Lslow${:uid}\n" DONE SLOWLY(   \
        CALL("footpath2_step_back", "pushq $2", "popq $0"))

#define POP_FRAME                                                                                                      \
    "cmpq $0, (THREAD)\n\tjne .Lslow${:uid}\n\tsubq $1, $0\n\tmovq $0, (THREAD)\n" DONE SLOWLY(                        \
        CALL("footpath2_pop", "pushq $3\n\tpushq $0", "popq $0\n\tpopq $0"))

#define CHECKPOINT_OFFSET "0x21000"
#define ONE_ENTRY "$$0x101" /* One deeper, and one more holder. */
_Static_assert(CHECKPOINT_DISTANCE == 0x21000 && HOLDER_BITS == 8 && offsetof(TraceCursor, state) == 8,
               "as spelled here");

#define FIND_THREAD(register) "movq footpath2_trace@gottpoff(%rip), " register "\n\t"

/*
 * Where a probe goes when the cursor in $0 is no good. It is out of line and keeps every other register, so that the
 * function is compiled as if it were not there.
 */
#define STUB(push_argument, function)                                                                                  \
    ".Lretry${:uid}:\n\t"                                                                                              \
    ".subsection 1\n"                                                                                                  \
    ".Lslow${:uid}:\n\t"                                                                                               \
    "leaq -128(%rsp), %rsp\n\t"                                                                                        \
    "leaq .Lretry${:uid}(%rip), $0\n\t"                                                                                \
    "pushq $0\n\t" push_argument "\n\t"                                                                                \
    "call *" function "_from_probe@GOTPCREL(%rip)\n\t"                                                                 \
    "leaq 144(%rsp), %rsp\n\t" FIND_THREAD("$0") "movq %fs:($0), $0\n\t"                                               \
                                                 "jmp .Lretry${:uid}\n\t"                                              \
                                                 ".previous"

#define STORE(store, size) "cmpb $$0, ($0)\n\tjne .Lslow${:uid}\n\t" store ", ($0)\n\taddq $$" size ", $0\n"
#define LOG(store, size) STORE(store, size) STUB("pushq $2", "footpath2_trace_overflow")
#define LOG_BYTE LOG("movb ${2:b}", "1")
#define LOG_WORD LOG("movl ${2:k}", "4")
#define LOG_TURNS LOG("movq $2", "8")

/* $2 is the page, and $3 the function's place in it times 256. */
#define LOG_ENTER                                                                                                      \
    FIND_THREAD("$0")                                                                                                  \
    "movl %fs:8($0), ${1:k}\n\taddl " ONE_ENTRY ", ${1:k}\n\tmovl ${1:k}, %fs:8($0)\n\t"                               \
    "cmpb $$1, ${1:b}\n\tjne .Lslow${:uid}\n\tmovq %fs:($0), $0\n\t"                                                   \
    "movl $2, ${1:k}\n\ttestl ${1:k}, ${1:k}\n\tjz .Lslow${:uid}\n\taddl $3, ${1:k}\n\t" STORE("movl ${1:k}", "4")     \
        STUB("leaq $2, $0\n\tshlq $$8, $0\n\taddq $$(${3:c} >> 8), $0\n\tpushq $0", "footpath2_trace_entry")

#define SAVE FIND_THREAD("$0") "movq $1, %fs:($0)\n\t"

#define PUSHES "=&r,i,i,~{flags}"
#define LOGS "=&r,0,er,~{flags}"
#define SAVES "=&r,r,~{flags}"

const Target x86_64_target = {
    .architecture = "x86_64",
    .machine = EM_X86_64,
    .intrinsic_prefix = "llvm.x86.",

    .stack_pattern = "rsp",

    .adds_to_memory = true,

    .increment = {"incq $0", "=*m,~{flags}"},
    .add = {"addq $1, $0", "=*m,er,~{flags}"},
    .increment_at = {"incq ${1:c}($0)", "r,i,~{flags}"},
    .increment_indexed = {"incq ${1:c}($0,$2,8)", "r,i,r,~{flags}"},
    .add_at = {"addq $2, ${1:c}($0)", "r,i,er,~{flags}"},
    .load_at = {"movq ${2:c}($1), $0", "=r,r,i"},
    .store_at = {"movq $2, ${1:c}($0)", "r,i,er"},
    .find_counters = {FIND_COUNTERS, "=&r,*m,~{flags}"},
    .push_frame = {PUSH_FRAME, PUSHES},
    .push_large = {PUSH_SLOWLY STORE_STACK, PUSHES},
    .find_frame = {FIND_FRAME, "=r,=r,i,~{flags}"},
    .pop_frame = {POP_FRAME, "=&r,i,0,i,~{flags}"},
    .begin_call = "addq $$-128, %rsp\n\t",
    .end_call = "subq $$-128, %rsp\n\t",

    .load_thread = "movq footpath2_thread@gottpoff(%rip), %r11\n\tmovq %fs:(%r11), %r11\n\t",
    .thread_register = "%r11",
    .thread_clobber = "~{r11}",

    .place_leaf = {"movq (THREAD), $0\n\tmovq %rsp, -" BIAS "($0)", "=r,~{flags}"},
    .load_field = {"movq ${1:c}(THREAD), $0", "=r,i,~{flags}"},
    .load_constant = {"movabsq $1, $0", "=r,i"},

    .log_byte = {LOG_BYTE, LOGS},
    .log_word = {LOG_WORD, LOGS},
    .log_turns = {LOG_TURNS, LOGS},
    .log_enter = {LOG_ENTER, "=&r,=&r,*m,i,~{flags}"},
    .save_cursor = {SAVE, SAVES},
    .release_cursor = {SAVE "decl %fs:8($0)", SAVES},
    .leave = {SAVE "subl " ONE_ENTRY ", %fs:8($0)", SAVES},
    .reload_cursor = {FIND_THREAD("$0") "movq %fs:($0), $0", "=r,~{flags}"},
    .acquire_cursor = {FIND_THREAD("$0") "incl %fs:8($0)\n\tmovq %fs:($0), $0", "=r,~{flags}"},
    .load_state = {FIND_THREAD("$0") "movl %fs:8($0), ${0:k}", "=r"},
    .is_taken = {"cmpb $$0, ($1)", "={@ccne},r,~{flags}"},
    .store_byte = {"movb ${1:b}, ($0)", "r,er"},
    .checkpoint = {"movb ${1:b}, " CHECKPOINT_OFFSET "($0)", "r,er"},

    .jump = "jmp",
    .return_at_once = "xorl %eax, %eax; ret",
};
