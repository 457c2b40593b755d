#include "llvm/frames/region.h"

#include "llvm/emit/placeholders.h"
#include "llvm/frames/states.h"
#include "llvm/shim/transforms.h"

/* Several edges often lead to one start. */
enum { MOST_STARTS = 12, MOST_EDGES_IN = 3 * MOST_STARTS, MOST_COPIED = 200 };

/* A function's return only empties its cell. */
static bool fills_cell(LLVMValueRef instruction)
{
    g_autoptr(GArray) states = frame_states_of(instruction);
    const Placeholder kind = states ? placeholder_of(instruction) : PLACEHOLDER_NONE;
    if (!states || !states->len || placeholder_is_for_traces(kind) || has_metadata(instruction, BEFORE_LOOP))
        return false;
    return g_array_index(states, FrameState, states->len - 1).cell ||
           (states->len > 1 && kind != PLACEHOLDER_COUNT && kind != PLACEHOLDER_HASH);
}

static bool needs_frame(LLVMBasicBlockRef block)
{
    for (EACH_INSTRUCTION(instruction, block))
        if (fills_cell(instruction))
            return true;
    return false;
}

static void add_with_successors(GHashTable *blocks, LLVMBasicBlockRef first)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (LLVMBasicBlockRef block = first; block;
         block = waiting->len ? g_ptr_array_steal_index(waiting, waiting->len - 1) : NULL)
        if (g_hash_table_add(blocks, block))
            for (EACH_SUCCESSOR(i, block))
                g_ptr_array_add(waiting, successor_of(block, i));
}

static GHashTable *blocks_after_needs(LLVMValueRef function)
{
    GHashTable *blocks = g_hash_table_new(NULL, NULL);
    for (EACH_BLOCK(block, function))
        if (!g_hash_table_contains(blocks, block) && needs_frame(block))
            add_with_successors(blocks, block);
    return blocks;
}

static bool can_be_redirected(LLVMBasicBlockRef block)
{
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
    return LLVMIsABranchInst(last) || LLVMIsASwitchInst(last);
}

/* UINT16_MAX for a block that must not be copied. */
static unsigned size_of(LLVMBasicBlockRef block)
{
    unsigned size = 0;
    for (EACH_INSTRUCTION(instruction, block)) {
        if (is_real_call(instruction) || is_inline_assembly(instruction) || LLVMIsAAllocaInst(instruction) ||
            fills_cell(instruction))
            return UINT16_MAX;
        size += !LLVMIsAPHINode(instruction) && !is_lifetime_marker(instruction);
    }
    const bool can_end = can_be_redirected(block) || LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block));
    return can_end && !block_has_address(block) ? size : UINT16_MAX;
}

/* The blocks of the region that lie on a way from the entry to a return which needs no frame. */
static GPtrArray *shared_blocks(LLVMValueRef function, GHashTable *inside)
{
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL), predecessors = predecessors_in(function);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new(), returning = g_ptr_array_new();
    for (g_ptr_array_add(waiting, LLVMGetEntryBasicBlock(function)); waiting->len;) {
        LLVMBasicBlockRef block = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (g_hash_table_contains(reached, block) ||
            (g_hash_table_contains(inside, block) && size_of(block) == UINT16_MAX))
            continue;
        g_hash_table_add(reached, block);
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
            g_ptr_array_add(returning, block);
        for (EACH_SUCCESSOR(i, block))
            if (can_be_redirected(block))
                g_ptr_array_add(waiting, successor_of(block, i));
    }
    GPtrArray *shared = g_ptr_array_new();
    while (returning->len) {
        LLVMBasicBlockRef block = g_ptr_array_steal_index(returning, returning->len - 1);
        if (!g_hash_table_contains(inside, block) || !g_hash_table_remove(reached, block))
            continue;
        g_ptr_array_add(shared, block);
        g_ptr_array_extend(returning, g_hash_table_lookup(predecessors, block), NULL, NULL);
    }
    return shared;
}

/* How many blocks the frame would be pushed for, once `shared` has been copied. */
static guint count_starts(LLVMValueRef function, GHashTable *inside, GHashTable *shared)
{
    guint count = 0;
    for (EACH_BLOCK(block, function)) {
        if (g_hash_table_contains(inside, block) && !g_hash_table_contains(shared, block))
            continue;
        for (EACH_SUCCESSOR(i, block))
            count += g_hash_table_contains(inside, successor_of(block, i)) &&
                     !g_hash_table_contains(shared, successor_of(block, i));
    }
    return count;
}

void region_separate_return(LLVMValueRef function)
{
    g_autoptr(GHashTable) inside = blocks_after_needs(function), copies = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) shared = g_hash_table_size(inside) ? shared_blocks(function, inside) : g_ptr_array_new();
    unsigned size = 0;
    for (guint i = 0; i < shared->len; i++) {
        size += size_of(shared->pdata[i]);
        g_hash_table_add(copies, shared->pdata[i]);
    }
    if (!shared->len || size > MOST_COPIED || count_starts(function, inside, copies) > MOST_EDGES_IN)
        return;
    Copier *copier = shim_copier_new(function);
    for (guint i = 0; i < shared->len; i++)
        g_hash_table_insert(copies, shared->pdata[i], shim_copy_block(copier, shared->pdata[i]));
    for (EACH_BLOCK(block, function))
        for (EACH_SUCCESSOR(i, block))
            if (!g_hash_table_contains(inside, block) && can_be_redirected(block) &&
                g_hash_table_contains(copies, successor_of(block, i)))
                LLVMSetSuccessor(LLVMGetBasicBlockTerminator(block), i,
                                 g_hash_table_lookup(copies, successor_of(block, i)));
    shim_copier_finish(copier);
}

/* A block from which there is no way round the region may as well be in it, which leaves fewer ways in. */
static void add_the_inevitable(LLVMValueRef function, GHashTable *inside, GHashTable *predecessors)
{
    g_autoptr(GHashTable) can_avoid = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (EACH_BLOCK(block, function))
        if (!LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)))
            g_ptr_array_add(waiting, block);
    while (waiting->len) {
        LLVMBasicBlockRef block = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (!g_hash_table_contains(inside, block) && g_hash_table_add(can_avoid, block))
            g_ptr_array_extend(waiting, g_hash_table_lookup(predecessors, block), NULL, NULL);
    }
    for (EACH_BLOCK(block, function))
        if (!g_hash_table_contains(can_avoid, block))
            g_hash_table_add(inside, block);
}

typedef struct {
    LLVMBasicBlockRef from, to; /* `from` is null if all edges into `to` come from outside. */
} WayIn;

/* Returns false if there is one that cannot have code of its own. */
static bool find_ways_in(LLVMValueRef function, GHashTable *inside, GHashTable *predecessors, GArray *ways)
{
    for (EACH_BLOCK(block, function)) {
        const GPtrArray *before = g_hash_table_lookup(predecessors, block);
        const guint first = ways->len;
        bool is_entered_from_inside = false;
        for (guint i = 0; g_hash_table_contains(inside, block) && i < before->len; i++) {
            if (g_hash_table_contains(inside, before->pdata[i]))
                is_entered_from_inside = true;
            else if (!can_be_redirected(before->pdata[i]))
                return false;
            else if (!i || before->pdata[i] != before->pdata[i - 1])
                g_array_append_vals(ways, &(WayIn){before->pdata[i], block}, 1);
        }
        if (ways->len > first && !is_entered_from_inside)
            g_array_append_vals(g_array_set_size(ways, first), &(WayIn){NULL, block}, 1);
    }
    return true;
}

FrameRegion region_of(LLVMValueRef function, bool optimizing)
{
    const FrameRegion region = {blocks_after_needs(function), g_ptr_array_new()};
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    if (!g_hash_table_size(region.blocks))
        return region;
    g_autoptr(GArray) ways = g_array_new(false, false, sizeof(WayIn));
    if (optimizing && !g_hash_table_contains(region.blocks, entry)) {
        g_autoptr(GHashTable) predecessors = predecessors_in(function);
        add_the_inevitable(function, region.blocks, predecessors);
        if (!find_ways_in(function, region.blocks, predecessors, ways) || ways->len > MOST_STARTS)
            g_array_set_size(ways, 0);
    }
    for (guint i = 0; i < ways->len; i++) {
        const WayIn way = g_array_index(ways, WayIn, i);
        g_ptr_array_add(region.starts, way.from ? shim_split_edge(way.from, way.to) : way.to);
        g_hash_table_add(region.blocks, region.starts->pdata[i]);
    }
    if (!ways->len) {
        g_ptr_array_add(region.starts, entry);
        for (EACH_BLOCK(block, function))
            g_hash_table_add(region.blocks, block);
    }
    return region;
}

void region_clear(FrameRegion *region)
{
    g_hash_table_unref(region->blocks);
    g_ptr_array_unref(region->starts);
}
