#include "llvm/lower/tokens.h"

#include "abi/trace.h"
#include "mapping/options.h"
#include "llvm/emit/runtime.h"
#include "llvm/emit/unit.h"
#include "llvm/frames/states.h"
#include "llvm/trace/logs.h"

typedef struct {
    const Ir *ir;
    LLVMValueRef call, cursor;
    const FrameWriter *frames;
} TokenProbe;

static LLVMValueRef cursor_of(const TokenProbe *probe)
{
    return add_flag_metadata(LLVMBuildLoad2(probe->ir->builder, probe->ir->word, probe->cursor, ""), "nosanitize");
}

static void move_cursor(const TokenProbe *probe, LLVMValueRef value)
{
    add_flag_metadata(LLVMBuildStore(probe->ir->builder, value, probe->cursor), "nosanitize");
}

static void log_with(const TokenProbe *probe, Assembly code, LLVMValueRef token)
{
    move_cursor(probe, ir_assemble(probe->ir, code, probe->ir->word, (LLVMValueRef[]){cursor_of(probe), token}, 2));
}

static void save_with(const TokenProbe *probe, Assembly code)
{
    ir_assemble(probe->ir, code, probe->ir->word, (LLVMValueRef[]){cursor_of(probe)}, 1);
}

static void reload(const TokenProbe *probe, bool takes_hold)
{
    Assembly code = takes_hold ? probe->ir->target->acquire_cursor : probe->ir->target->reload_cursor;
    move_cursor(probe, ir_assemble(probe->ir, code, probe->ir->word, NULL, 0));
}

static LLVMValueRef load_state(const Ir *ir)
{
    return ir_assemble(ir, ir->target->load_state, ir->word, NULL, 0);
}

LLVMValueRef trace_is_deep(const Ir *ir)
{
    return LLVMBuildICmp(ir->builder, LLVMIntUGT, load_state(ir), ir_word(ir, DEEP_ENTRIES << HOLDER_BITS), "");
}

static void call_note(const TokenProbe *probe, LLVMValueRef kind, LLVMValueRef small, LLVMValueRef large)
{
    save_with(probe, probe->ir->target->save_cursor);
    call_runtime(probe->ir, "footpath2_trace_note", (LLVMValueRef[]){kind, small, large}, 3);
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

static void lower_enter(const TokenProbe *probe)
{
    const Ir *ir = probe->ir;
    LLVMValueRef call = probe->call;
    const uint64_t index = constant_operand(call, 0);
    LLVMValueRef arguments[] = {page_of(ir, index / FUNCTIONS_IN_PAGE), ir_word(ir, index % FUNCTIONS_IN_PAGE << 8)};
    LLVMTypeRef results = LLVMStructTypeInContext(ir->context, (LLVMTypeRef[]){ir->word, ir->word}, 2, false);
    move_cursor(probe, LLVMBuildExtractValue(ir->builder, ir_assemble(ir, ir->target->log_enter, results, arguments, 2),
                                             0, ""));
}

static void lower_repeat(const TokenProbe *probe)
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
    log_with(probe, probe->ir->target->log_word,
             LLVMBuildOr(ir->builder, word, LLVMBuildShl(ir->builder, token, ir_word(ir, 8), ""), ""));
}

/* Moves the bits of `mask` up. Adding a multiple of them takes fewer instructions than taking them apart. */
static LLVMValueRef spread(const Ir *ir, LLVMValueRef bits, uint64_t mask, unsigned distance)
{
    LLVMValueRef moved = LLVMBuildAnd(ir->builder, bits, ir_word(ir, mask), "");
    return LLVMBuildAdd(ir->builder, bits, LLVMBuildMul(ir->builder, moved, ir_word(ir, (1U << distance) - 1), ""), "");
}

static void lower_turns(const TokenProbe *probe)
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
        probe, probe->ir->target->log_turns,
        LLVMBuildOr(ir->builder, LLVMBuildShl(ir->builder, digits, ir_word(ir, 24), ""), ir_word(ir, constant), ""));
}

static void lower_abandoned(const TokenProbe *probe)
{
    const Ir *ir = probe->ir;
    LLVMValueRef call = probe->call;
    LLVMValueRef depth = LLVMGetOperand(call, 0);
    ir_if_rare(ir, LLVMBuildICmp(ir->builder, LLVMIntNE, load_state(ir), depth, ""), call);
    call_note(probe, ir_word(ir, TOKEN_ABANDONED), ir_word(ir, 0), depth);
}

/* A token has FrameStates only in a flight recorder. */
static void lower_byte(const TokenProbe *probe)
{
    const Ir *ir = probe->ir;
    LLVMValueRef call = probe->call, token = LLVMGetOperand(call, 0);
    g_autoptr(GArray) states = frame_states_of(call);
    if (!states) {
        log_with(probe, probe->ir->target->log_byte, token);
        return;
    }
    LLVMValueRef room = frame_room_for_copy(probe->frames, call);
    ir_before(ir, call);
    LLVMValueRef place = cursor_of(probe);
    LLVMValueRef is_taken = ir_assemble(ir, ir->target->is_taken, ir->byte, &place, 1);
    LLVMValueRef branch = ir_if_rare(ir, LLVMBuildIsNotNull(ir->builder, is_taken, ""), call);
    const FrameCopy copy = frame_copy(probe->frames, call, room);
    LLVMValueRef arguments[] = {token, copy.frame, copy.words, copy.count, LLVMGetOperand(call, 1)};
    /* A variable whose address got away would stop the function's tail calls. */
    shim_set_not_captured(
        ask_runtime(ir, "footpath2_trace_overflow_at", ir->nothing, arguments, G_N_ELEMENTS(arguments)), 2);
    reload(probe, false);
    ir_otherwise(ir, branch);
    ir_assemble(ir, ir->target->store_byte, ir->nothing, (LLVMValueRef[]){place, token}, 2);
    move_cursor(probe, LLVMBuildAdd(ir->builder, place, ir_word(ir, 1), ""));
}

static void pass_cursor(const TokenProbe *probe, Placeholder kind)
{
    if (kind == PLACEHOLDER_LEAVE) {
        log_with(probe, probe->ir->target->log_byte, ir_word(probe->ir, TOKEN_LEAVE));
        save_with(probe, probe->ir->target->leave);
    } else if (kind == PLACEHOLDER_SAVE || kind == PLACEHOLDER_RELEASE) {
        save_with(probe, kind == PLACEHOLDER_SAVE ? probe->ir->target->save_cursor : probe->ir->target->release_cursor);
    } else if (kind == PLACEHOLDER_RELOAD || kind == PLACEHOLDER_ACQUIRE) {
        reload(probe, kind == PLACEHOLDER_ACQUIRE);
    }
}

void lower_token(const Ir *ir, LLVMValueRef call, Placeholder kind, LLVMValueRef cursor, const FrameWriter *frames)
{
    const TokenProbe probe = {ir, call, cursor, frames};
    LLVMValueRef operands[3] = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        operands[i] = LLVMGetOperand(call, i);
    switch (kind) {
    case PLACEHOLDER_BYTE:
        lower_byte(&probe);
        break;
    case PLACEHOLDER_WORD:
        log_with(&probe, ir->target->log_word, operands[0]);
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
        call_runtime(ir, "footpath2_trace_aside", operands, G_N_ELEMENTS(operands));
        break;
    case PLACEHOLDER_ENTER:
        lower_enter(&probe);
        break;
    case PLACEHOLDER_DEPTH:
        LLVMReplaceAllUsesWith(call, load_state(ir));
        break;
    case PLACEHOLDER_ABANDONED:
        lower_abandoned(&probe);
        break;
    case PLACEHOLDER_CHECKPOINT:
        ir_assemble(ir, ir->target->checkpoint, ir->nothing, (LLVMValueRef[]){cursor_of(&probe), operands[0]}, 2);
        break;
    default:
        pass_cursor(&probe, kind);
    }
}
