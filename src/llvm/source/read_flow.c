#include "llvm/source/read_flow.h"

#include "llvm/source/idioms.h"
#include "llvm/source/knowledge.h"

bool flow_is_cut(LLVMValueRef instruction)
{
    return returns_twice(instruction) || is_await_branch(instruction);
}

static void add_way(GArray *ways, GHashTable *seen, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    const BlockEdge edge = {from, to};
    if (!seen || g_hash_table_add(seen, to))
        g_array_append_val(ways, edge);
}

GArray *flow_ways_out(CompilerBlock block)
{
    GArray *ways = g_array_new(false, false, sizeof(BlockEdge));
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    if (LLVMIsAInvokeInst(terminator) || is_suspend_switch(terminator)) {
        add_way(ways, NULL, block, LLVMGetSuccessor(terminator, LLVMIsAInvokeInst(terminator) ? 0 : 1));
        return ways;
    }
    const unsigned count = LLVMGetNumSuccessors(terminator);
    const bool is_switch = LLVMIsASwitchInst(terminator);
    g_autoptr(GHashTable) seen = count > 1 ? g_hash_table_new(NULL, NULL) : NULL;
    for (unsigned i = is_switch; i < count; i++)
        add_way(ways, seen, block, LLVMGetSuccessor(terminator, i));
    if (is_switch) {
        LLVMBasicBlockRef rest = LLVMGetSwitchDefaultDest(terminator);
        while (is_case_range_test(rest)) {
            block = rest;
            add_way(ways, seen, block, LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), 0));
            rest = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), 1);
        }
        add_way(ways, seen, block, rest);
    }
    return ways;
}

static bool returns(const void *tracker G_GNUC_UNUSED, CompilerBlock block)
{
    return LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block));
}

static bool ends_coroutine(const void *tracker G_GNUC_UNUSED, CompilerBlock block)
{
    return is_coroutine_end(block);
}

static CompilerBlock settled_successor(const void *tracker, Knowledge known, CompilerBlock block)
{
    LLVMBasicBlockRef settled = knowledge_successor(tracker, known, block);
    return settled && is_case_range_test(settled) ? NULL : settled;
}

static Knowledge known_across(const void *tracker, Knowledge known, BlockEdge edge)
{
    return knowledge_across(tracker, known, edge);
}

static void sort_blocks(const BlockGraph *blocks, LLVMValueRef function, const Marks *marks)
{
    g_ptr_array_add(blocks->roots, LLVMGetEntryBasicBlock(function));
    for (EACH_BLOCK(block, function)) {
        if (begins_catch(LLVMGetFirstInstruction(block)))
            g_ptr_array_add(blocks->roots, block);
        for (EACH_INSTRUCTION(instruction, block)) {
            const bool is_cut = flow_is_cut(instruction);
            if (is_cut)
                g_hash_table_add(blocks->with_cuts, block);
            if (is_cut || g_hash_table_contains(marks->by_instruction, instruction))
                g_hash_table_add(blocks->visible, block);
        }
        if (g_hash_table_contains(marks->decisions, block))
            g_hash_table_add(blocks->visible, block);
    }
}

Flow *flow_read(LLVMValueRef function, const Marks *marks)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    g_autoptr(GHashTable) with_cuts = g_hash_table_new(NULL, NULL), visible = g_hash_table_new(NULL, NULL);
    g_autoptr(Tracker) tracker = tracker_new(function);
    const BlockGraph blocks = {
        .roots = roots,
        .decisions = marks->decisions,
        .with_cuts = with_cuts,
        .visible = visible,
        .context = tracker,
        .returns = is_coroutine(function) ? ends_coroutine : returns,
        .ways_out = flow_ways_out,
        .settled_successor = settled_successor,
        .known_across = known_across,
    };
    sort_blocks(&blocks, function, marks);
    return flow_new(&blocks);
}
