#include "llvm/lower/tokens.h"

#include "abi/trace.h"
#include "llvm/lower/cell_plan.h"
#include "llvm/options.h"
#include "llvm/probes/runtime.h"
#include "llvm/probes/unit.h"
#include "llvm/trace/logs.h"

#define MARK_OFFSET "0x21000"
#define ONE_ENTRY "$$0x101" /* One deeper, and one more holder. */
_Static_assert(MARK_DISTANCE == 0x21000 && HOLDER_BITS == 8 && offsetof(TraceCursor, state) == 8, "as spelled here");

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

typedef struct {
    const Ir *ir;
    LLVMValueRef call, cursor, frame;
} Probe;

static LLVMValueRef cursor_of(const Probe *probe)
{
    return add_flag_metadata(LLVMBuildLoad2(probe->ir->builder, probe->ir->word, probe->cursor, ""), "nosanitize");
}

static void move_cursor(const Probe *probe, LLVMValueRef value)
{
    add_flag_metadata(LLVMBuildStore(probe->ir->builder, value, probe->cursor), "nosanitize");
}

static void log_with(const Probe *probe, const char *code, LLVMValueRef token)
{
    move_cursor(probe, ir_assemble(probe->ir, code, "=&r,0,er,~{flags}", probe->ir->word,
                                   (LLVMValueRef[]){cursor_of(probe), token}, 2));
}

static void save_with(const Probe *probe, const char *code)
{
    ir_assemble(probe->ir, code, "=&r,r,~{flags}", probe->ir->word, (LLVMValueRef[]){cursor_of(probe)}, 1);
}

static void reload(const Probe *probe, bool takes_hold)
{
    const char *code =
        takes_hold ? FIND_THREAD("$0") "incl %fs:8($0)\n\tmovq %fs:($0), $0" : FIND_THREAD("$0") "movq %fs:($0), $0";
    move_cursor(probe, ir_assemble(probe->ir, code, "=r,~{flags}", probe->ir->word, NULL, 0));
}

static LLVMValueRef load_state(const Ir *ir)
{
    return ir_assemble(ir, FIND_THREAD("$0") "movl %fs:8($0), ${0:k}", "=r", ir->word, NULL, 0);
}

LLVMValueRef trace_is_deep(const Ir *ir)
{
    return LLVMBuildICmp(ir->builder, LLVMIntUGT, load_state(ir), ir_word(ir, DEEP_ENTRIES << HOLDER_BITS), "");
}

static void call_note(const Probe *probe, LLVMValueRef kind, LLVMValueRef small, LLVMValueRef large)
{
    save_with(probe, SAVE);
    call_runtime(probe->ir, "footpath_trace_note", (LLVMValueRef[]){kind, small, large}, 3);
    reload(probe, false);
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
    return ir_global(ir, name, LLVMConstStructInContext(ir->context, fields, G_N_ELEMENTS(fields), false));
}

static void lower_enter(const Probe *probe)
{
    const Ir *ir = probe->ir;
    LLVMValueRef call = probe->call;
    const uint64_t index = constant_operand(call, 0);
    LLVMValueRef arguments[] = {page_of(ir, index / FUNCTIONS_IN_PAGE), ir_word(ir, index % FUNCTIONS_IN_PAGE << 8)};
    LLVMTypeRef results = LLVMStructTypeInContext(ir->context, (LLVMTypeRef[]){ir->word, ir->word}, 2, false);
    move_cursor(probe, LLVMBuildExtractValue(ir->builder,
                                             ir_assemble(ir, LOG_ENTER, "=&r,=&r,*m,i,~{flags}", results, arguments, 2),
                                             0, ""));
}

static void lower_repeat(const Probe *probe)
{
    const Ir *ir = probe->ir;
    LLVMValueRef call = probe->call;
    LLVMValueRef token = LLVMGetOperand(call, 0), times = LLVMGetOperand(call, 1);
    LLVMValueRef branch =
        ir_if_rare(ir, LLVMBuildICmp(ir->builder, LLVMIntUGE, times, ir_word(ir, SHORT_REPEATS), ""), call);
    call_note(probe, ir_word(ir, TOKEN_LONG_REPEAT), token, times);
    ir_otherwise(ir, branch);
    LLVMValueRef word =
        build_short_token(ir, TOKEN_REPEAT, LLVMBuildShl(ir->builder, times, ir_word(ir, DIGIT_BITS), ""));
    word = LLVMBuildAnd(ir->builder, word, ir_word(ir, ~(UINT64_C(0xff) << 8)), "");
    log_with(probe, LOG_WORD, LLVMBuildOr(ir->builder, word, LLVMBuildShl(ir->builder, token, ir_word(ir, 8), ""), ""));
}

/* Moves the bits of `mask` up. Adding a multiple of them takes fewer instructions than taking them apart. */
static LLVMValueRef spread(const Ir *ir, LLVMValueRef bits, uint64_t mask, unsigned distance)
{
    LLVMValueRef moved = LLVMBuildAnd(ir->builder, bits, ir_word(ir, mask), "");
    return LLVMBuildAdd(ir->builder, bits, LLVMBuildMul(ir->builder, moved, ir_word(ir, (1U << distance) - 1), ""), "");
}

static void lower_turns(const Probe *probe)
{
    const Ir *ir = probe->ir;
    LLVMValueRef call = probe->call;
    LLVMValueRef is_due = LLVMGetOperand(call, 0), digits = LLVMGetOperand(call, 2);
    uint8_t start[TURNS_BYTES] = {TOKEN_TURNS};
    digits_write(start + 1, TURNS_BYTES - 1, constant_operand(call, 1));
    LLVMValueRef branch = ir_if(ir, is_due, call);
    shim_set_weights(branch, (uint32_t[]){1, 16});
    LLVMBasicBlockRef ways[] = {LLVMGetInstructionParent(branch), LLVMGetSuccessor(branch, 0)};
    ir_before(ir, call);
    LLVMValueRef left = LLVMBuildPhi(ir->builder, ir->word, "");
    LLVMAddIncoming(left, (LLVMValueRef[]){digits, ir_word(ir, 1)}, ways, 2);
    LLVMReplaceAllUsesWith(call, left);
    ir_before(ir, LLVMGetBasicBlockTerminator(ways[1]));
    digits = spread(ir, spread(ir, spread(ir, digits, 0x7f0000000, 4), 0xfffc000, 2), 0x3f803f80, 1);
    uint64_t constant = 0;
    memcpy(&constant, start, sizeof constant);
    log_with(
        probe, LOG_TURNS,
        LLVMBuildOr(ir->builder, LLVMBuildShl(ir->builder, digits, ir_word(ir, 24), ""), ir_word(ir, constant), ""));
}

static void lower_strays(const Probe *probe)
{
    const Ir *ir = probe->ir;
    LLVMValueRef call = probe->call;
    LLVMValueRef depth = LLVMGetOperand(call, 0);
    ir_if_rare(ir, LLVMBuildICmp(ir->builder, LLVMIntNE, load_state(ir), depth, ""), call);
    call_note(probe, ir_word(ir, TOKEN_STRAYS), ir_word(ir, 0), depth);
}

/* One array serves all of a function's probes. */
static LLVMValueRef room_for_cells(const Ir *ir, LLVMValueRef function, unsigned count)
{
    static const char flag[] = "footpath.cells";
    LLVMValueRef room = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    if (!has_metadata(room, flag))
        room = add_flag_metadata(ir_variable(ir, function, ir->word), flag);
    if (constant_operand(room, 0) < count)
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
static void lower_byte(const Probe *probe)
{
    const Ir *ir = probe->ir;
    LLVMValueRef call = probe->call, token = LLVMGetOperand(call, 0);
    g_autoptr(GArray) levels = levels_of(call);
    if (!levels) {
        log_with(probe, LOG_BYTE, token);
        return;
    }
    LLVMValueRef room = room_for_cells(ir, parent_function(call), 1 + cells_of_levels(levels));
    ir_before(ir, call);
    LLVMValueRef place = cursor_of(probe);
    LLVMValueRef is_taken = ir_assemble(ir, "cmpb $$0, ($1)", "={@ccne},r,~{flags}", ir->byte, &place, 1);
    LLVMValueRef branch = ir_if_rare(ir, LLVMBuildIsNotNull(ir->builder, is_taken, ""), call);
    overflow_with_frames(ir, call, levels, room, probe->frame);
    reload(probe, false);
    ir_otherwise(ir, branch);
    ir_assemble(ir, "movb ${1:b}, ($0)", "r,er", ir->nothing, (LLVMValueRef[]){place, token}, 2);
    move_cursor(probe, LLVMBuildAdd(ir->builder, place, ir_word(ir, 1), ""));
}

static void pass_cursor(const Probe *probe, Placeholder kind)
{
    if (kind == PLACEHOLDER_LEAVE) {
        log_with(probe, LOG_BYTE, ir_word(probe->ir, TOKEN_LEAVE));
        save_with(probe, SAVE "subl " ONE_ENTRY ", %fs:8($0)");
    } else if (kind == PLACEHOLDER_SAVE || kind == PLACEHOLDER_RELEASE) {
        save_with(probe, kind == PLACEHOLDER_SAVE ? SAVE : SAVE "decl %fs:8($0)");
    } else if (kind == PLACEHOLDER_RELOAD || kind == PLACEHOLDER_ACQUIRE) {
        reload(probe, kind == PLACEHOLDER_ACQUIRE);
    }
}

void lower_token(const Ir *ir, LLVMValueRef call, Placeholder kind, LLVMValueRef cursor, LLVMValueRef frame)
{
    const Probe probe = {ir, call, cursor, frame};
    LLVMValueRef operands[3] = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        operands[i] = LLVMGetOperand(call, i);
    switch (kind) {
    case PLACEHOLDER_BYTE:
        lower_byte(&probe);
        break;
    case PLACEHOLDER_WORD:
        log_with(&probe, LOG_WORD, operands[0]);
        break;
    case PLACEHOLDER_REPEAT:
        lower_repeat(&probe);
        break;
    case PLACEHOLDER_TURNS:
        lower_turns(&probe);
        break;
    case PLACEHOLDER_NOTE:
        call_note(&probe, operands[0], operands[1], operands[2]);
        break;
    case PLACEHOLDER_ASIDE:
        call_runtime(ir, "footpath_trace_aside", operands, G_N_ELEMENTS(operands));
        break;
    case PLACEHOLDER_ENTER:
        lower_enter(&probe);
        break;
    case PLACEHOLDER_DEPTH:
        LLVMReplaceAllUsesWith(call, load_state(ir));
        break;
    case PLACEHOLDER_STRAYS:
        lower_strays(&probe);
        break;
    case PLACEHOLDER_PLACE:
        ir_assemble(ir, "movb ${1:b}, " MARK_OFFSET "($0)", "r,er", ir->nothing,
                    (LLVMValueRef[]){cursor_of(&probe), operands[0]}, 2);
        break;
    default:
        pass_cursor(&probe, kind);
    }
}
