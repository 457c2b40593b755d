#include "llvm/source/steps.h"

#include "llvm/source/idioms.h"
#include "llvm/source/read_flow.h"
#include "llvm/source/read_marks.h"

static CompilerValue first_of(CompilerBlock block)
{
    return LLVMGetFirstInstruction(block);
}

static CompilerValue last_of(CompilerBlock block)
{
    return LLVMGetBasicBlockTerminator(block);
}

static CompilerValue next_of(CompilerValue instruction)
{
    return LLVMGetNextInstruction(instruction);
}

static CompilerBlock block_of(CompilerValue instruction)
{
    return LLVMGetInstructionParent(instruction);
}

static InstructionFacts facts_of(const CodeReader *code, CompilerValue instruction)
{
    const Access *access = g_hash_table_lookup(((const Variables *)code->context)->accesses, instruction);
    return (InstructionFacts){.callee = is_call_site(instruction) ? callee_name(instruction) : NULL,
                              .accesses = access,
                              .access_count = access != NULL,
                              .has_cost = has_cost(instruction),
                              .may_write = may_write(instruction),
                              .is_cut = flow_is_cut(instruction)};
}

static Position place_of_call(const CodeReader *code, CompilerValue call, Position near)
{
    const Position at = marks_place_of(code->marks, call, near);
    return LLVMGetDebugLocLine(call) ? (Position){at.file, at.line, 0} : at;
}

static const char *name_of_block(CompilerBlock block)
{
    return LLVMGetBasicBlockName(block);
}

static CompilerValue end_of_coroutine(CompilerBlock block)
{
    return is_coroutine_end(block) ? shim_first_insertion_point(block) : NULL;
}

CodeReader code_reader_of(LLVMValueRef function, const Marks *marks, const Variables *variables)
{
    return (CodeReader){marks,         variables,     shim_after_allocas(function),
                        first_of,      last_of,       next_of,
                        block_of,      flow_ways_out, facts_of,
                        place_of_call, name_of_block, end_of_coroutine};
}

GPtrArray *sized_calls_in(LLVMValueRef function)
{
    GPtrArray *calls = g_ptr_array_new();
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(call, block))
            if (has_variable_size(call) && !LLVMIsAMemMoveInst(call) && !has_metadata(call, "annotation"))
                g_ptr_array_add(calls, call);
    return calls;
}
