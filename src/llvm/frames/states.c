#include "llvm/frames/states.h"

#include "abi/cells.h"
#include "format/map/frames.h"

enum { CELL_OPERAND, SUM_OPERAND, OFFSET_OPERAND, STATE_OPERANDS };

FrameState frame_state_at(const Function *function, NodeId site)
{
    return (FrameState){frames_site_cell(function, site, false), NULL, 0};
}

FrameState frame_state_after(const Function *function)
{
    return (FrameState){0, NULL, frames_site_cell(function, 0, false)};
}

FrameState frame_state_on_path(const Function *function, NodeId site, LLVMValueRef sum, uint64_t offset)
{
    return (FrameState){frames_site_cell(function, site, true), sum, offset};
}

bool frame_state_is_wide(FrameState state)
{
    return (state.cell & CELL_KIND_MASK) == CELL_WIDE_SITE;
}

const Function *frame_state_function(const Unit *unit, FrameState state, NodeId *site)
{
    bool has_path = false;
    const Function *function = frames_read_site_cell(unit, state.cell ? state.cell : state.offset, site, &has_path);
    *site = has_path ? *site : NO_NODE;
    return function;
}

FrameState frame_state_simplified(FrameState state)
{
    while (state.sum && is_addition(state.sum) && LLVMIsAConstantInt(LLVMGetOperand(state.sum, 1)))
        state = (FrameState){state.cell, LLVMGetOperand(state.sum, 0), state.offset + constant_operand(state.sum, 1)};
    if (LLVMIsAConstantInt(state.sum))
        state = (FrameState){state.cell, NULL, state.offset + LLVMConstIntGetZExtValue(state.sum)};
    if (frame_state_is_wide(state))
        return state;
    return (FrameState){state.cell ? state.cell + (state.offset << CELL_KIND_BITS) : 0, state.sum, 0};
}

LLVMValueRef frame_states_attach(const Ir *ir, LLVMValueRef call, const FrameState *states, unsigned count)
{
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, STATE_OPERANDS * count + 1);
    for (size_t i = 0; i < count; i++) {
        operands[STATE_OPERANDS * i + CELL_OPERAND] = ir_word(ir, states[i].cell);
        operands[STATE_OPERANDS * i + SUM_OPERAND] = states[i].sum ? states[i].sum : ir_word(ir, 0);
        operands[STATE_OPERANDS * i + OFFSET_OPERAND] = ir_word(ir, states[i].offset);
    }
    return shim_set_bundle(call, operands, STATE_OPERANDS * count);
}

GArray *frame_states_of(LLVMValueRef instruction)
{
    unsigned first = 0;
    const int count = is_call(instruction) ? shim_get_bundle(instruction, &first) : -1;
    if (count < 0)
        return NULL;
    GArray *states = g_array_sized_new(false, false, sizeof(FrameState), (guint)count / STATE_OPERANDS);
    for (unsigned i = first; i < first + (unsigned)count; i += STATE_OPERANDS) {
        /* LLVM keeps a bundle's constants constant, and does not merge calls that differ in them. */
        const FrameState state = {constant_operand(instruction, i + CELL_OPERAND),
                                  LLVMGetOperand(instruction, i + SUM_OPERAND),
                                  constant_operand(instruction, i + OFFSET_OPERAND)};
        g_array_append_val(states, state);
    }
    return states;
}
