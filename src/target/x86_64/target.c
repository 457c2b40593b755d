#include "target/target.h"

#include "abi/trace.h"

/*
 * Finds the thread, its top and the unit's entry, and tests them. The slow path is out of line and keeps every
 * register, so that the function is compiled as if it were not there: a leaf stays a leaf.
 */
#define PROLOGUE(test)                                                                                                 \
    ".Lretry${:uid}:\n\t"                                                                                              \
    "movq footpath_thread@gottpoff(%rip), $0\n\t"                                                                      \
    "movq %fs:($0), $0\n\t"                                                                                            \
    "movq $3, $2\n\t" test "movq ($0,$2), $2\n\t"                                                                      \
    ".subsection 1\n"                                                                                                  \
    ".Lslow${:uid}:\n\t"                                                                                               \
    "leaq -128(%rsp), %rsp\n\t"                                                                                        \
    "leaq $3, $2\n\t"                                                                                                  \
    "pushq $2\n\t"                                                                                                     \
    "call *footpath_enter_from_probe@GOTPCREL(%rip)\n\t"                                                               \
    "leaq 136(%rsp), %rsp\n\t"                                                                                         \
    "jmp .Lretry${:uid}\n\t"                                                                                           \
    ".previous"

#define CHECKPOINT_OFFSET "0x21000"
#define ONE_ENTRY "$$0x101" /* One deeper, and one more holder. */
_Static_assert(CHECKPOINT_DISTANCE == 0x21000 && HOLDER_BITS == 8 && offsetof(TraceCursor, state) == 8,
               "as spelled here");

#define FIND_THREAD(register) "movq footpath_trace@gottpoff(%rip), " register "\n\t"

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
#define LOG(store, size) STORE(store, size) STUB("pushq $2", "footpath_trace_overflow")
#define LOG_BYTE LOG("movb ${2:b}", "1")
#define LOG_WORD LOG("movl ${2:k}", "4")
#define LOG_TURNS LOG("movq $2", "8")

/* $2 is the page, and $3 the function's place in it times 256. */
#define LOG_ENTER                                                                                                      \
    FIND_THREAD("$0")                                                                                                  \
    "addl " ONE_ENTRY ", %fs:8($0)\n\tcmpb $$1, %fs:8($0)\n\tjne .Lslow${:uid}\n\tmovq %fs:($0), $0\n\t"               \
    "movl $2, ${1:k}\n\ttestl ${1:k}, ${1:k}\n\tjz .Lslow${:uid}\n\taddl $3, ${1:k}\n\t" STORE("movl ${1:k}", "4")     \
        STUB("leaq $2, $0\n\tshlq $$8, $0\n\taddq $$(${3:c} >> 8), $0\n\tpushq $0", "footpath_trace_entry")

#define SAVE FIND_THREAD("$0") "movq $1, %fs:($0)\n\t"

#define FINDS "=&r,=&r,=&r,*m,~{flags}"
#define LOGS "=&r,0,er,~{flags}"
#define SAVES "=&r,r,~{flags}"

const Target x86_64_target = {
    .architecture = "x86_64",
    .intrinsic_prefix = "llvm.x86.",

    .load_thread = {"movq footpath_thread@gottpoff(%rip), $0\n\tmovq %fs:($0), $0", "=r"},
    .increment = {"incq $0", "=*m,~{flags}"},
    .add = {"addq $1, $0", "=*m,er,~{flags}"},
    .find_counters = {PROLOGUE("cmpq $$0, 8($0,$2)\n\tje .Lslow${:uid}\n\t"), FINDS},
    .find_frame = {PROLOGUE("movq ($0), $1\n\tcmpq 8($0,$2), $1\n\tjae .Lslow${:uid}\n\t"), FINDS},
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
    .return_at_once = "ret",
};
