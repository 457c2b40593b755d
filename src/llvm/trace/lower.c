#include "llvm/trace/lower.h"

#include "abi/trace.h"
#include "llvm/options.h"
#include "llvm/probes/cell_plan.h"
#include "llvm/probes/unit.h"
#include "llvm/trace/logs.h"

#define FIND_THREAD "movq footpath_trace@gottpoff(%rip), $0\n\t"
#define ROOM_BIT "$$0x20000"
#define MARK_OFFSET "0x21000"
_Static_assert(CHUNK_BYTES == 0x20000 && MARK_DISTANCE == 0x21000 && offsetof(TraceCursor, depth) == 8,
               "as spelled here");

/* Leaves the place for a token of `size` bytes in $1, or goes to the stub. */
#define RESERVE(size) "movl $$" size ", ${1:k}\n\txaddq $1, %fs:($0)\n\ttestl " ROOM_BIT ", ${1:k}\n\tjz 2f\n\t"

/* Out of line, and it keeps every register, so that the function is compiled as if it were not there. */
#define STUB(find_argument, argument, function)                                                                        \
    "1:\n\t"                                                                                                           \
    ".subsection 1\n"                                                                                                  \
    "2:\n\t"                                                                                                           \
    "leaq -128(%rsp), %rsp\n\t"                                                                                        \
    "leaq 1b(%rip), $1\n\t"                                                                                            \
    "pushq $1\n\t" find_argument "pushq " argument "\n\t"                                                              \
    "call *" function "_from_probe@GOTPCREL(%rip)\n\t"                                                                 \
    "leaq 144(%rsp), %rsp\n\t"                                                                                         \
    "jmp 1b\n\t"                                                                                                       \
    ".previous\n\t"

#define LOG_BYTE FIND_THREAD RESERVE("1") "movb ${2:b}, ($1)\n" STUB("", "$2", "footpath_trace_overflow")
#define LOG_WORD FIND_THREAD RESERVE("4") "movl ${2:k}, ($1)\n" STUB("", "$2", "footpath_trace_overflow")
#define LOG_TURNS FIND_THREAD RESERVE("8") "movq $2, ($1)\n" STUB("", "$2", "footpath_trace_overflow")

/* $3 is the page, and $4 the function's place in it times 256. */
#define LOG_ENTER                                                                                                      \
    FIND_THREAD "movl $3, ${2:k}\n\ttestl ${2:k}, ${2:k}\n\tjz 2f\n\taddl $4, ${2:k}\n\t" RESERVE(                     \
        "4") "movl ${2:k}, ($1)\n" STUB("leaq $3, $1\n\tshlq $$8, $1\n\taddq $$(${4:c} >> 8), $1\n\t", "$1",           \
                                        "footpath_trace_entry") "incq %fs:8($0)"

static LLVMValueRef assemble(const Ir *ir, const char *code, const char *constraints, unsigned registers,
                             LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef words[] = {ir->word, ir->word, ir->word}, parameters[2];
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef result = registers == 1 ? ir->word : LLVMStructTypeInContext(ir->context, words, registers, false);
    return ir_assemble(ir, LLVMFunctionType(result, parameters, count, false), code, constraints, arguments);
}

static void log_with(const Ir *ir, const char *code, LLVMValueRef token)
{
    assemble(ir, code, "=&r,=&r,er,~{flags}", 2, &token, 1);
}

static LLVMValueRef load_depth(const Ir *ir)
{
    return assemble(ir, FIND_THREAD "movq %fs:8($0), $0", "=r", 1, NULL, 0);
}

LLVMValueRef trace_is_deep(const Ir *ir)
{
    return LLVMBuildICmp(ir->builder, LLVMIntUGT, load_depth(ir), ir_word(ir, DEEP_ENTRIES), "");
}

static void call_note(const Ir *ir, TokenKind kind, LLVMValueRef small, LLVMValueRef large)
{
    call_runtime(ir, "footpath_trace_note", (LLVMValueRef[]){ir_word(ir, kind), small, large}, 3);
}

static LLVMValueRef page_of(const Ir *ir, uint64_t index)
{
    g_autofree char *name = g_strdup_printf("footpath.page.%u", (unsigned)index);
    LLVMValueRef page = LLVMGetNamedGlobal(ir->module, name);
    if (page)
        return page;
    const uint64_t keeps_last = options_settings()->is_flight_recorder;
    LLVMValueRef fields[] = {
        ir_word(ir, index << 8 * offsetof(TracePage, index) | keeps_last << 8 * offsetof(TracePage, keeps_last)),
        unit_global(ir->module)};
    LLVMValueRef value = LLVMConstStructInContext(ir->context, fields, G_N_ELEMENTS(fields), false);
    page = LLVMAddGlobal(ir->module, LLVMTypeOf(value), name);
    LLVMSetInitializer(page, value);
    LLVMSetLinkage(page, LLVMPrivateLinkage);
    return page;
}

static void lower_enter(const Ir *ir, LLVMValueRef call)
{
    const uint64_t index = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
    LLVMValueRef arguments[] = {page_of(ir, index / FUNCTIONS_IN_PAGE), ir_word(ir, index % FUNCTIONS_IN_PAGE << 8)};
    assemble(ir, LOG_ENTER, "=&r,=&r,=&r,*m,i,~{flags}", 3, arguments, 2);
}

static void lower_repeat(const Ir *ir, LLVMValueRef call)
{
    LLVMValueRef token = LLVMGetOperand(call, 0), times = LLVMGetOperand(call, 1);
    LLVMValueRef branch =
        ir_if_rare(ir, LLVMBuildICmp(ir->builder, LLVMIntUGE, times, ir_word(ir, SHORT_REPEATS), ""), call);
    call_note(ir, TOKEN_LONG_REPEAT, token, times);
    ir_otherwise(ir, branch);
    LLVMValueRef word =
        build_short_token(ir, TOKEN_REPEAT, LLVMBuildShl(ir->builder, times, ir_word(ir, DIGIT_BITS), ""));
    word = LLVMBuildAnd(ir->builder, word, ir_word(ir, ~(UINT64_C(0xff) << 8)), "");
    log_with(ir, LOG_WORD, LLVMBuildOr(ir->builder, word, LLVMBuildShl(ir->builder, token, ir_word(ir, 8), ""), ""));
}

/* Moves the bits of `mask` up. Adding a multiple of them takes fewer instructions than taking them apart. */
static LLVMValueRef spread(const Ir *ir, LLVMValueRef bits, uint64_t mask, unsigned distance)
{
    LLVMValueRef moved = LLVMBuildAnd(ir->builder, bits, ir_word(ir, mask), "");
    return LLVMBuildAdd(ir->builder, bits, LLVMBuildMul(ir->builder, moved, ir_word(ir, (1U << distance) - 1), ""), "");
}

static void lower_turns(const Ir *ir, LLVMValueRef call)
{
    LLVMValueRef is_due = LLVMGetOperand(call, 0), digits = LLVMGetOperand(call, 2);
    uint8_t start[TURNS_BYTES] = {TOKEN_TURNS};
    digits_write(start + 1, TURNS_BYTES - 1, LLVMConstIntGetZExtValue(LLVMGetOperand(call, 1)));
    if (!LLVMIsAConstant(is_due) || LLVMIsNull(is_due))
        shim_set_branch_weights(ir_if(ir, is_due, call), 1, 8);
    digits = spread(ir, spread(ir, spread(ir, digits, 0x7f0000000, 4), 0xfffc000, 2), 0x3f803f80, 1);
    uint64_t constant = 0;
    memcpy(&constant, start, sizeof constant);
    log_with(
        ir, LOG_TURNS,
        LLVMBuildOr(ir->builder, LLVMBuildShl(ir->builder, digits, ir_word(ir, 24), ""), ir_word(ir, constant), ""));
}

static void lower_strays(const Ir *ir, LLVMValueRef call)
{
    LLVMValueRef depth = LLVMGetOperand(call, 0);
    ir_if_rare(ir, LLVMBuildICmp(ir->builder, LLVMIntNE, load_depth(ir), depth, ""), call);
    call_note(ir, TOKEN_STRAYS, ir_word(ir, 0), depth);
}

/* One array serves all of a function's probes. */
static LLVMValueRef room_for_cells(const Ir *ir, LLVMValueRef function, unsigned count)
{
    static const char flag[] = "footpath.cells";
    LLVMValueRef room = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    if (!has_metadata(room, flag))
        room = add_flag_metadata(ir_variable(ir, function, ir->word), flag);
    if (LLVMConstIntGetZExtValue(LLVMGetOperand(room, 0)) < count)
        LLVMSetOperand(room, 0, ir_word(ir, count));
    return room;
}

/* The frame's own cells are brought up to date only at calls, so the runtime is given a copy. */
static void overflow_with_frames(const Ir *ir, LLVMValueRef call, const GArray *levels, LLVMValueRef room,
                                 LLVMValueRef frame)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_ptr_array_add(cells, unit_id(ir->module));
    for (guint i = 0; i < levels->len; i++) {
        const Level level = g_array_index(levels, Level, i);
        g_ptr_array_add(cells, level_site_cell(ir, level));
        if (level_is_wide(level))
            g_ptr_array_add(cells, level_sum_cell(ir, level));
    }
    for (guint i = 0; i < cells->len; i++)
        LLVMBuildStore(ir->builder, cells->pdata[i],
                       LLVMBuildGEP2(ir->builder, ir->word, room, (LLVMValueRef[]){ir_word(ir, i)}, 1, ""));
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), frame ? frame : LLVMConstNull(ir->pointer), room,
                                ir_word(ir, cells->len), LLVMGetOperand(call, 1)};
    /* A variable whose address got away would stop the function's tail calls. */
    shim_set_not_captured(
        ask_runtime(ir, "footpath_trace_overflow_at", ir->nothing, arguments, G_N_ELEMENTS(arguments)), 2);
}

/* A token has Levels only in a flight recorder. */
static void lower_byte(const Ir *ir, LLVMValueRef call, LLVMValueRef frame)
{
    g_autoptr(GArray) levels = levels_of(call);
    if (!levels) {
        log_with(ir, LOG_BYTE, LLVMGetOperand(call, 0));
        return;
    }
    LLVMValueRef room =
        room_for_cells(ir, LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)), 1 + cells_of_levels(levels));
    ir_before(ir, call);
    LLVMValueRef place = LLVMBuildExtractValue(
        ir->builder, assemble(ir, FIND_THREAD "movl $$1, ${1:k}\n\txaddq $1, %fs:($0)", "=&r,=&r,~{flags}", 2, NULL, 0),
        1, "");
    LLVMValueRef is_full =
        LLVMBuildIsNull(ir->builder, LLVMBuildAnd(ir->builder, place, ir_word(ir, CHUNK_BYTES), ""), "");
    LLVMValueRef branch = ir_if_rare(ir, is_full, call);
    overflow_with_frames(ir, call, levels, room, frame);
    ir_otherwise(ir, branch);
    ir_assemble(ir, LLVMFunctionType(ir->nothing, (LLVMTypeRef[]){ir->word, ir->word}, 2, false), "movb ${1:b}, ($0)",
                "r,er", (LLVMValueRef[]){place, LLVMGetOperand(call, 0)});
}

static void leave_mark(const Ir *ir, LLVMValueRef mark)
{
    assemble(ir, FIND_THREAD "movq %fs:($0), $0\n\tmovb ${1:b}, " MARK_OFFSET "($0)", "=&r,er", 1, &mark, 1);
}

void lower_token(const Ir *ir, LLVMValueRef call, Placeholder kind, LLVMValueRef frame)
{
    LLVMValueRef first = LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, 0) : NULL;
    switch (kind) {
    case PLACEHOLDER_BYTE:
        lower_byte(ir, call, frame);
        break;
    case PLACEHOLDER_WORD:
        log_with(ir, LOG_WORD, first);
        break;
    case PLACEHOLDER_REPEAT:
        lower_repeat(ir, call);
        break;
    case PLACEHOLDER_TURNS:
        lower_turns(ir, call);
        break;
    case PLACEHOLDER_NOTE:
        call_runtime(ir, "footpath_trace_note",
                     (LLVMValueRef[]){first, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2)}, 3);
        break;
    case PLACEHOLDER_ENTER:
        lower_enter(ir, call);
        break;
    case PLACEHOLDER_LEAVE:
        log_with(ir, LOG_BYTE "decq %fs:8($0)", ir_word(ir, TOKEN_LEAVE));
        break;
    case PLACEHOLDER_DEPTH:
        LLVMReplaceAllUsesWith(call, load_depth(ir));
        break;
    case PLACEHOLDER_STRAYS:
        lower_strays(ir, call);
        break;
    case PLACEHOLDER_PLACE:
        leave_mark(ir, first);
        break;
    case PLACEHOLDER_INTERRUPT:
        call_runtime(ir, "footpath_trace_interrupt", NULL, 0);
        break;
    default:
        break;
    }
}

bool mark_entry(const Ir *ir, LLVMValueRef function)
{
    const char *mark = tag_of(function, DIRECT_TAG);
    if (!mark)
        return false;
    LLVMValueRef start = shim_after_allocas(function), at = start;
    while (LLVMIsACastInst(at) || LLVMIsAGetElementPtrInst(at) || LLVMIsACmpInst(at))
        at = LLVMGetNextInstruction(at);
    if (placeholder_of(at) == PLACEHOLDER_BYTE)
        return false;
    ir_before(ir, start);
    leave_mark(ir, ir_word(ir, g_ascii_strtoull(mark, NULL, 10)));
    return true;
}
