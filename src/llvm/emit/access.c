#include "llvm/emit/access.h"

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

LLVMValueRef find_counters(const Ir *ir)
{
    return ir_assemble(ir, ir->target->find_counters, ir->pointer, (LLVMValueRef[]){unit_global(ir->module)}, 1);
}
