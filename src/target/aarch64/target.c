/* x16 and x17 are every piece's own, and carry what it passes to the runtime. */
#include "target/target.h"

#include "abi/cells.h"
#include "abi/trace.h"

#include <elf.h>

_Static_assert(TOP_IN_CHUNK == 0x1f00 && TOP_BIAS == 64 && offsetof(ProbeThread, top) == 0, "as spelled here");
_Static_assert(MAX_FRAME_CELLS * sizeof(uint64_t) + TOP_BIAS < 4096, "an addition has twelve bits");

#define SCRATCH "~{x16},~{x17},~{cc}"

/* A signal between the two makes the store fail, and the addition starts again. */
#define EXCLUSIVELY(amount, place)                                                                                     \
    ".Lagain${:uid}:ldxr x16, " place "\n\tadd x16, x16, " amount "\n\tstxr w17, x16, " place                          \
    "\n\tcbnz w17, .Lagain${:uid}"

#define CALL(function)                                                                                                 \
    "stp x17, x30, [sp, #-16]!\n\tadrp x30, :got:" function "_from_probe\n\tldr x30, [x30, :got_lo12:" function        \
    "_from_probe]\n\tblr x30\n\tldp x17, x30, [sp], #16\n\t"

/* A conditional branch reaches only 1 MB, and the end of the section may be further. */
#define SLOWLY_UNLESS(branch) branch " .Lfast${:uid}\n\tb .Lslow${:uid}\n.Lfast${:uid}:"
#define DONE ".Ldone${:uid}:"
#define SLOWLY(code) ".subsection 1\n.Lslow${:uid}:" code "b .Ldone${:uid}\n\t.previous"

#define ADDRESS_OF(register, symbol)                                                                                   \
    "adrp " register ", " symbol "\n\tadd " register ", " register ", :lo12:" symbol "\n\t"
#define OFFSET_OF(register, variable)                                                                                  \
    "adrp " register ", :gottprel:" variable "\n\tldr " register ", [" register ", #:gottprel_lo12:" variable "]\n\t"
#define LOAD_THREAD(register)                                                                                          \
    OFFSET_OF(register, "footpath2_thread") "mrs x16, tpidr_el0\n\tldr " register ", [x16, " register "]\n\t"

/* The offset is negative. */
#define STORE_BELOW(value, base, offset)                                                                               \
    ".if (" offset ") >= -256\n\tstur " value ", [" base ", #(" offset ")]\n\t.else\n\tsub x17, " base ", #-(" offset  \
    ")\n\tstr " value ", [x17]\n\t.endif\n\t"

#define FIND_COUNTERS                                                                                                  \
    "adrp $0, $1\n\tldr $0, [$0, :lo12:$1]\n\tldr $0, [THREAD, $0]\n\t" SLOWLY_UNLESS("cbnz $0,") DONE SLOWLY(         \
        ADDRESS_OF("x16", "$1") CALL("footpath2_attach") "mov $0, x16\n\t")

#define PUSH_SLOWLY "mov x16, #${1:c}\n\t" CALL("footpath2_push") "mov $0, x16\n\t"
#define STORE_STACK "mov x16, sp\n\t" STORE_BELOW("x16", "$0", "-64-${2:c}")
#define PUSH_FRAME                                                                                                     \
    "ldr $0, [THREAD]\n\tadd $0, $0, #${1:c}\n\ttst $0, #0x1f00\n\t" SLOWLY_UNLESS(                                    \
        "b.ne") "str $0, [THREAD]\n" DONE STORE_STACK                                                                  \
    SLOWLY(PUSH_SLOWLY)

#define FIND_FRAME                                                                                                     \
    "ldr $0, [THREAD]\n\tsub x16, $0, #${2:c}\n\ttst x16, #0x1f00\n\t" SLOWLY_UNLESS("b.ne")                           \
        DONE SLOWLY("mov x16, #${2:c}\n\t" CALL("footpath2_step_back") "mov $0, x16\n\t")

#define POP_SLOWLY                                                                                                     \
    "mov x16, $0\n\tmovz x17, #(${3:c} & 0xffff)\n\tmovk x17, #(${3:c} >> 16), lsl #16\n\t" CALL("footpath2_pop")
#define POP_FRAME                                                                                                      \
    "ldr x16, [THREAD]\n\tcmp x16, $0\n\t" SLOWLY_UNLESS("b.eq") "sub x16, x16, #${1:c}\n\tstr x16, [THREAD]\n" DONE   \
    SLOWLY(POP_SLOWLY)

/* The linker keeps one copy of each. As an immediate it would take four instructions. */
#define LOAD_CONSTANT                                                                                                  \
    ".pushsection .rodata.cst8,\"aM\",%progbits,8\n\t.balign 8\n.Lword${:uid}:.quad ${1:c}\n\t.popsection\n\t"         \
    "adrp $0, .Lword${:uid}\n\tldr $0, [$0, :lo12:.Lword${:uid}]"

_Static_assert(CHECKPOINT_DISTANCE == 0x21000 && HOLDER_BITS == 8 && offsetof(TraceCursor, state) == 8,
               "as spelled here");

/* It leaves the address of footpath2_trace in x16. */
#define FIND_TRACE OFFSET_OF("x16", "footpath2_trace") "mrs x17, tpidr_el0\n\tadd x16, x16, x17\n\t"

/* A signal handler leaves the state as it has found it, so this may be split. */
#define CHANGE_STATE(instruction, amount)                                                                              \
    "ldr w17, [x16, #8]\n\t" instruction " w17, w17, #" amount "\n\tstr w17, [x16, #8]\n\t"
#define ONE_ENTRY "0x101" /* One deeper, and one more holder. */

/* Where a probe goes when the cursor in $0 is no good. */
#define STUB(set_argument, function)                                                                                   \
    DONE SLOWLY(set_argument ADDRESS_OF("x17", ".Ldone${:uid}") CALL(function) FIND_TRACE "ldr $0, [x16]\n\t")

#define STORE(store, size) "ldrb w16, [$0]\n\t" SLOWLY_UNLESS("cbz w16,") store ", [$0], #" size "\n"
#define LOG(store, size) STORE(store, size) STUB("mov x16, $2\n\t", "footpath2_trace_overflow")

/* $2 is the page, and $3 the function's place in it times 256. */
#define ENTER_SLOWLY ADDRESS_OF("x16", "$2") "lsl x16, x16, #8\n\tadd x16, x16, #(${3:c} >> 8)\n\t"
#define LOG_ENTER                                                                                                      \
    FIND_TRACE CHANGE_STATE("add", ONE_ENTRY) "ldr $0, [x16]\n\tadrp $1, $2\n\tldr ${1:w}, [$1, :lo12:$2]\n\t"         \
                                              "and w17, w17, #0xff\n\tcmp w17, #1\n\tccmp ${1:w}, #0, #4, eq\n\tb.ne " \
                                              ".Lsole${:uid}\n\tb .Lslow${:uid}\n"                                     \
                                              ".Lsole${:uid}:mov w17, #${3:c}\n\tadd ${1:w}, ${1:w}, w17\n\t" STORE(   \
                                                  "str ${1:w}", "4") STUB(ENTER_SLOWLY, "footpath2_trace_entry")

#define SAVE FIND_TRACE "str $1, [x16]\n\t"

/* Naming x30 has the function make its stack frame first, so that its stack pointer is not its caller's. */
#define PUSHES "=&r,i,i,~{x30}," SCRATCH
#define LOGS "=&r,0,r," SCRATCH
#define SAVES "=r,r," SCRATCH

static const Improvement improvements[] = {
    {"+lse", EXCLUSIVELY("#1", "$0"), "mov x16, #1\n\tstadd x16, $0"},
    {"+lse", EXCLUSIVELY("$1", "$0"), "stadd $1, $0"},
    {"+lse", EXCLUSIVELY("#1", "[x15]"), "mov x16, #1\n\tstadd x16, [x15]"},
    {"+lse", EXCLUSIVELY("$2", "[x15]"), "stadd $2, [x15]"},
    {"+sve", "_from_probe", "_from_sve_probe"},
    {0},
};

const Target aarch64_target = {
    .architecture = "aarch64",
    .machine = EM_AARCH64,
    .intrinsic_prefix = "llvm.aarch64.",

    .stack_pattern = "\\b(?i)(mov|add|sub|and)\\s+sp\\b",
    .improvements = improvements,

    .increment = {EXCLUSIVELY("#1", "$0"), "=*Q,~{x16},~{x17}"},
    .add = {EXCLUSIVELY("$1", "$0"), "=*Q,r,~{x16},~{x17}"},
    .increment_at = {"add x15, $0, $1\n" EXCLUSIVELY("#1", "[x15]"), "r,rI,~{x15},~{x16},~{x17}"},
    .increment_indexed = {"add x15, $0, $2, lsl #3\n\tadd x15, x15, $1\n" EXCLUSIVELY("#1", "[x15]"),
                          "r,rI,r,~{x15},~{x16},~{x17}"},
    .add_at = {"add x15, $0, $1\n" EXCLUSIVELY("$2", "[x15]"), "r,rI,r,~{x15},~{x16},~{x17}"},
    .load_at = {"ldr $0, [$1, $2]", "=r,r,r"},
    .store_at = {STORE_BELOW("${2:x}", "$0", "${1:c}"), "r,i,rZ,~{x17}"},
    .find_counters = {FIND_COUNTERS, "=&r,S," SCRATCH},
    .push_frame = {PUSH_FRAME, PUSHES},
    .push_large = {PUSH_SLOWLY STORE_STACK, PUSHES},
    .find_frame = {FIND_FRAME, "=r,=r,i," SCRATCH},
    .pop_frame = {POP_FRAME, "=r,i,0,i," SCRATCH},
    .begin_call = "",
    .end_call = "",

    .find_thread = {LOAD_THREAD("$0"), "=r,~{x16}"},
    .load_thread = LOAD_THREAD("x15"),
    .thread_register = "x15",
    .thread_clobber = "~{x15}",

    .place_leaf = {"ldr $0, [THREAD]\n\tmov x16, sp\n\tstur x16, [$0, #-64]", "=r,~{x16}"},
    .load_field = {"ldr $0, [THREAD, #${1:c}]", "=r,i,~{x16}"},
    .load_constant = {LOAD_CONSTANT, "=r,i"},

    .log_byte = {LOG("strb ${2:w}", "1"), LOGS},
    .log_word = {LOG("str ${2:w}", "4"), LOGS},
    .log_turns = {LOG("str $2", "8"), LOGS},
    .log_enter = {LOG_ENTER, "=&r,=&r,S,i," SCRATCH},
    .save_cursor = {SAVE, SAVES},
    .release_cursor = {SAVE CHANGE_STATE("sub", "1"), SAVES},
    .leave = {SAVE CHANGE_STATE("sub", ONE_ENTRY), SAVES},
    .reload_cursor = {FIND_TRACE "ldr $0, [x16]", "=r," SCRATCH},
    .acquire_cursor = {FIND_TRACE CHANGE_STATE("add", "1") "ldr $0, [x16]", "=r," SCRATCH},
    .load_state = {FIND_TRACE "ldr ${0:w}, [x16, #8]", "=r," SCRATCH},
    .is_taken = {"ldrb ${0:w}, [$1]", "=r,r"},
    .store_byte = {"strb ${1:w}, [$0]", "r,r"},
    .checkpoint = {"add x16, $0, #0x21, lsl #12\n\tstrb ${1:w}, [x16]", "r,r,~{x16}"},

    .jump = "b",
    .return_at_once = "mov x0, #0; ret",
};
