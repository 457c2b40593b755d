#include "llvm/emit/lookups.h"

#include "graph/lookups.h"

typedef struct {
    LLVMBasicBlockRef block;
    LLVMValueRef first_use; /* If that comes before anything that spoils it. */
    bool is_touched;        /* Something in it uses or spoils the value. */
    bool ends_spoilt;
    bool is_spoilt_by_terminator;
} BlockRoles;

static BlockRoles read_block(LLVMBasicBlockRef block, LookupRole *role, const void *context, GPtrArray *places)
{
    BlockRoles roles = {.block = block};
    for (EACH_INSTRUCTION(instruction, block)) {
        const unsigned flags = role(instruction, context);
        if (flags & USES_VALUE && roles.ends_spoilt)
            g_ptr_array_add(places, instruction);
        else if (flags & USES_VALUE && !roles.is_touched)
            roles.first_use = instruction;
        roles.is_touched |= flags != 0;
        roles.ends_spoilt = flags ? flags & SPOILS_VALUE : roles.ends_spoilt;
        roles.is_spoilt_by_terminator = flags & SPOILS_VALUE;
    }
    return roles;
}

static uint8_t *choose(LLVMValueRef function, const GArray *blocks)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < blocks->len; i++)
        g_hash_table_insert(indexes, g_array_index(blocks, BlockRoles, i).block, GUINT_TO_POINTER(i));
    g_autofree LookupBlock *uses = g_new(LookupBlock, blocks->len);
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    Frequencies *frequencies = shim_frequencies_new(function);
    const double runs = (double)shim_block_frequency(frequencies, LLVMGetEntryBasicBlock(function));
    for (guint i = 0; i < blocks->len; i++) {
        const BlockRoles *roles = &g_array_index(blocks, BlockRoles, i);
        uses[i] = (LookupBlock){(double)shim_block_frequency(frequencies, roles->block) / MAX(runs, 1),
                                roles->first_use != NULL, roles->is_touched, roles->ends_spoilt,
                                roles->is_spoilt_by_terminator};
        for (EACH_SUCCESSOR(j, roles->block))
            g_array_append_vals(
                edges, &(Edge){i, GPOINTER_TO_UINT(g_hash_table_lookup(indexes, successor_of(roles->block, j)))}, 1);
    }
    shim_frequencies_free(frequencies);
    return lookups_choose(uses, blocks->len, edges);
}

GPtrArray *place_lookups(LLVMValueRef function, LookupRole *role, const void *context, bool optimizing)
{
    GPtrArray *places = g_ptr_array_new();
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(BlockRoles));
    bool has_choice = false;
    for (EACH_BLOCK(block, function)) {
        const BlockRoles roles = read_block(block, role, context, places);
        has_choice |= roles.first_use && blocks->len;
        g_array_append_val(blocks, roles);
    }
    g_autofree uint8_t *chosen = optimizing && has_choice ? choose(function, blocks) : NULL;
    for (guint i = 0; i < blocks->len; i++) {
        const BlockRoles *roles = &g_array_index(blocks, BlockRoles, i);
        if (roles->first_use && (!chosen || chosen[i] & LOOKUP_AT_FIRST_USE))
            g_ptr_array_add(places, roles->first_use);
        if (chosen && chosen[i] & LOOKUP_AT_END)
            g_ptr_array_add(places, LLVMGetBasicBlockTerminator(roles->block));
    }
    return places;
}
