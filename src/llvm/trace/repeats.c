#include "llvm/trace/repeats.h"

#include "llvm/probes/placeholders.h"
#include "llvm/probes/promote.h"

typedef struct {
    const Ir *ir;
    void *analyses;
    bool changed;
} Gatherer;

/* Null unless that is all that the loop logs. */
static LLVMValueRef only_token(const CountedLoop *loop)
{
    LLVMValueRef token = NULL;
    for (unsigned i = 0; i < loop->block_count; i++) {
        for (EACH_INSTRUCTION(instruction, loop->blocks[i])) {
            const Placeholder kind = placeholder_of(instruction);
            if (kind == PLACEHOLDER_BYTE && !token)
                token = instruction;
            else if (placeholder_is_for_traces(kind) || is_real_call(instruction) || is_shared_access(instruction))
                return NULL;
        }
    }
    return token;
}

static void visit_loop(const CountedLoop *loop, void *context)
{
    Gatherer *gatherer = context;
    const Ir *ir = gatherer->ir;
    LLVMValueRef token = only_token(loop);
    if (!token || !LLVMIsAConstantInt(LLVMGetOperand(token, 0)) ||
        !shim_runs_every_turn(loop, gatherer->analyses, token))
        return;
    LLVMValueRef turns =
        loop_tally(ir, loop, token, LLVMConstInt(ir->flag, 1, false), shim_first_insertion_point(loop->exit));
    placeholder_insert(ir, PLACEHOLDER_REPEAT, (LLVMValueRef[]){LLVMGetOperand(token, 0), turns}, 2);
    LLVMInstructionEraseFromParent(token);
    gatherer->changed = true;
}

bool gather_repeats(const Ir *ir, LLVMValueRef function, void *analyses)
{
    Gatherer gatherer = {ir, analyses, false};
    shim_visit_counted_loops(function, analyses, visit_loop, &gatherer);
    return gatherer.changed;
}
