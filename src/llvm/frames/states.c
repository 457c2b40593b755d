#include "llvm/frames/states.h"

#include "abi/cells.h"
#include "format/map/frames.h"
#include "format/map/layout.h"

FrameState frame_state_at(const Function *function, NodeId site)
{
    return (FrameState){frames_site_cell(function, site, false), NULL};
}

FrameState frame_state_on_path(const Ir *ir, const Function *function, NodeId site, LLVMValueRef sum, uint64_t offset)
{
    const Cell cell = frames_site_cell(function, site, true);
    if (layout_is_wide(function))
        return (FrameState){cell, LLVMBuildAdd(ir->builder, sum, ir_word(ir, offset), "")};
    return (FrameState){cell + (offset << CELL_KIND_BITS), sum};
}

LLVMValueRef frame_states_attach(const Ir *ir, LLVMValueRef call, const FrameState *states, unsigned count)
{
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, 2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        operands[2 * i] = ir_word(ir, states[i].cell);
        operands[2 * i + 1] = states[i].sum ? states[i].sum : ir_word(ir, 0);
    }
    return shim_set_bundle(call, operands, 2 * count);
}

GArray *frame_states_of(LLVMValueRef instruction)
{
    unsigned first = 0;
    const int count = is_call(instruction) ? shim_get_bundle(instruction, &first) : -1;
    if (count < 0)
        return NULL;
    GArray *states = g_array_sized_new(false, false, sizeof(FrameState), (guint)count / 2);
    for (unsigned i = first; i < first + (unsigned)count; i += 2) {
        /* LLVM keeps a bundle's constants constant, and does not merge calls that differ in them. */
        const FrameState state = {constant_operand(instruction, i), LLVMGetOperand(instruction, i + 1)};
        g_array_append_val(states, state);
    }
    return states;
}
