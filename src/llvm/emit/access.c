#include "llvm/emit/access.h"

#include "mapping/options.h"
#include "llvm/emit/unit.h"

LLVMValueRef probe_offset(const Ir *ir, LLVMValueRef base, LLVMValueRef offset)
{
    return LLVMBuildGEP2(ir->builder, ir->byte, base, &offset, 1, "");
}

LLVMValueRef probe_field(const Ir *ir, LLVMValueRef base, uint64_t offset)
{
    return offset ? probe_offset(ir, base, ir_word(ir, offset)) : base;
}

LLVMValueRef probe_load(const Ir *ir, LLVMTypeRef type, LLVMValueRef address)
{
    return add_flag_metadata(LLVMBuildLoad2(ir->builder, type, address, ""), "nosanitize");
}

void probe_store(const Ir *ir, LLVMValueRef value, LLVMValueRef address)
{
    LLVMSetVolatile(add_flag_metadata(LLVMBuildStore(ir->builder, value, address), "nosanitize"), true);
}

void add_in_memory(const Ir *ir, LLVMValueRef counter, LLVMValueRef amount)
{
    const bool is_one = amount == ir_word(ir, 1);
    ir_assemble(ir, is_one ? ir->target->increment : ir->target->add, ir->nothing, (LLVMValueRef[]){counter, amount},
                is_one ? 1 : 2);
}

LLVMValueRef find_thread(const Ir *ir, LLVMValueRef before, bool afresh)
{
    enum { FARTHEST = 24 };
    static const char flag[] = "footpath.thread";
    LLVMValueRef at = afresh ? NULL : LLVMGetPreviousInstruction(before);
    for (unsigned distance = 0; at && distance < FARTHEST && !is_real_call(at) && !may_switch_stacks(at); distance++) {
        if (is_call(at) && has_metadata(at, flag))
            return at;
        at = LLVMGetPreviousInstruction(at);
    }
    return add_flag_metadata(ir_assemble(ir, ir->target->load_thread, ir->pointer, NULL, 0), flag);
}

/* The linker may inline the function into one that uses the red zone. */
LLVMValueRef assemble_with_thread(const Ir *ir, LLVMValueRef before, Assembly piece, LLVMTypeRef result,
                                  const LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef all[5] = {find_thread(ir, before, false), ir_word(ir, !options_make_machine_code())};
    g_assert(count + 2 <= G_N_ELEMENTS(all));
    memcpy(all + 2, arguments, count * sizeof(LLVMValueRef));
    if (options_make_machine_code())
        add_attribute(parent_function(before), "noredzone");
    return ir_assemble(ir, piece, result, all, count + 2);
}

LLVMValueRef find_counters(const Ir *ir, LLVMValueRef before)
{
    return assemble_with_thread(ir, before, ir->target->find_counters, ir->pointer,
                                (LLVMValueRef[]){unit_global(ir->module)}, 1);
}
