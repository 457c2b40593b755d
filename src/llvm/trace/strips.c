#include "llvm/trace/strips.h"

/* Each strip starts with the values that the one before it ended with. They pass through variables. */
static void carry_values(const Ir *ir, LLVMBasicBlockRef header, LLVMValueRef before, const Strip *strip)
{
    for (EACH_PHI(phi, header)) {
        const unsigned first = LLVMGetIncomingBlock(phi, 0) != LLVMGetInstructionParent(strip->start);
        LLVMValueRef variable = ir_variable(ir, parent_function(phi), LLVMTypeOf(phi));
        ir_before(ir, before);
        LLVMBuildStore(ir->builder, LLVMGetIncomingValue(phi, first), variable);
        ir_before(ir, strip->end);
        LLVMBuildStore(ir->builder, LLVMGetIncomingValue(phi, !first), variable);
        ir_before(ir, strip->start);
        LLVMSetOperand(phi, first, LLVMBuildLoad2(ir->builder, LLVMTypeOf(phi), variable, ""));
    }
}

static LLVMValueRef add_counter(const Ir *ir, LLVMValueRef first, LLVMValueRef way_in, LLVMValueRef way_back,
                                uint64_t step)
{
    ir_before(ir, LLVMGetFirstInstruction(LLVMGetSuccessor(way_in, 0)));
    LLVMValueRef counter = LLVMBuildPhi(ir->builder, ir->word, "");
    ir_before(ir, way_back);
    LLVMAddIncoming(counter, (LLVMValueRef[]){first, LLVMBuildAdd(ir->builder, counter, ir_word(ir, step), "")},
                    (LLVMBasicBlockRef[]){LLVMGetInstructionParent(way_in), LLVMGetInstructionParent(way_back)}, 2);
    return counter;
}

static bool repeats_if_true(WholeLoop loop)
{
    return LLVMGetSuccessor(loop.repeat, 0) == LLVMGetSuccessor(loop.entry, 0);
}

LLVMBasicBlockRef whole_loop_exit(WholeLoop loop)
{
    return LLVMGetSuccessor(loop.repeat, repeats_if_true(loop));
}

Strip strip_mine(const Ir *ir, WholeLoop loop, unsigned length)
{
    LLVMBasicBlockRef preheader = LLVMGetInstructionParent(loop.entry), header = LLVMGetSuccessor(loop.entry, 0);
    LLVMBasicBlockRef exit = whole_loop_exit(loop);
    LLVMBasicBlockRef outer_header = shim_split_block(loop.entry);
    LLVMBasicBlockRef outer_latch = shim_split_edge(LLVMGetInstructionParent(loop.repeat), exit);
    LLVMValueRef before = LLVMGetBasicBlockTerminator(preheader), jump = LLVMGetBasicBlockTerminator(outer_latch);

    ir_before(ir, jump);
    Strip strip = {.start = loop.entry,
                   .end = LLVMBuildCondBr(ir->builder, LLVMGetPoison(ir->flag), outer_header, exit)};
    LLVMInstructionEraseFromParent(jump);
    carry_values(ir, header, before, &strip);

    LLVMValueRef left = add_counter(ir, loop.last_turn, before, strip.end, -(uint64_t)length);
    ir_before(ir, strip.start);
    LLVMValueRef goes_on = LLVMBuildICmp(ir->builder, LLVMIntUGE, left, ir_word(ir, length), "");
    strip.last_turn = LLVMBuildSelect(ir->builder, goes_on, ir_word(ir, length - 1), left, "");
    LLVMSetCondition(strip.end, goes_on);

    strip.turn = add_counter(ir, ir_word(ir, 0), strip.start, loop.repeat, 1);
    LLVMSetCondition(loop.repeat, LLVMBuildICmp(ir->builder, repeats_if_true(loop) ? LLVMIntNE : LLVMIntEQ, strip.turn,
                                                strip.last_turn, ""));
    return strip;
}
