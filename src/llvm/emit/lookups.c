#include "llvm/emit/lookups.h"

#include "graph/min_cut.h"

/* A lookup also takes room, which is worth this share of a run of the function. */
enum { RUNS_PER_LOOKUP = 8, ENTRY_WEIGHT = 1 << 10 };
static const double heaviest = 1e12;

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

/* Block i has the nodes START + 2i and END + 2i. Flow is the value's being spoilt, and a cut is a lookup. */
enum { SOURCE, SINK, START, END };

static Conduit conduit_of(const BlockRoles *roles, guint index, uint64_t weight)
{
    if (roles->ends_spoilt)
        return (Conduit){SOURCE, END + 2 * index, roles->is_spoilt_by_terminator ? UNCUTTABLE : weight};
    return (Conduit){START + 2 * index, END + 2 * index, roles->is_touched ? 0 : weight};
}

static bool *cut(LLVMValueRef function, const GArray *blocks)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < blocks->len; i++)
        g_hash_table_insert(indexes, g_array_index(blocks, BlockRoles, i).block, GUINT_TO_POINTER(i));
    g_autoptr(GArray) conduits = g_array_new(false, false, sizeof(Conduit));
    g_array_append_vals(conduits, &(Conduit){SOURCE, START, UNCUTTABLE}, 1);
    Frequencies *frequencies = shim_frequencies_new(function);
    const double runs = (double)shim_block_frequency(frequencies, LLVMGetEntryBasicBlock(function));
    for (guint i = 0; i < blocks->len; i++) {
        const BlockRoles *roles = &g_array_index(blocks, BlockRoles, i);
        const double share = (double)shim_block_frequency(frequencies, roles->block) / MAX(runs, 1);
        const uint64_t weight = (uint64_t)MIN(share * (double)ENTRY_WEIGHT, heaviest) + ENTRY_WEIGHT / RUNS_PER_LOOKUP;
        const Conduit inner[] = {conduit_of(roles, i, weight), {START + 2 * i, SINK, weight}};
        g_array_append_vals(conduits, inner, roles->first_use ? 2 : 1);
        for (EACH_SUCCESSOR(j, roles->block)) {
            const guint next = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, successor_of(roles->block, j)));
            g_array_append_vals(conduits, &(Conduit){END + 2 * i, START + 2 * next, UNCUTTABLE}, 1);
        }
    }
    shim_frequencies_free(frequencies);
    return min_cut(START + 2 * blocks->len, conduits, SOURCE, SINK);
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
    g_autofree bool *is_with_sink = optimizing && has_choice ? cut(function, blocks) : NULL;
    for (guint i = 0; i < blocks->len; i++) {
        const BlockRoles *roles = &g_array_index(blocks, BlockRoles, i);
        const bool starts_spoilt = !is_with_sink || !is_with_sink[START + 2 * i];
        if (roles->first_use && starts_spoilt)
            g_ptr_array_add(places, roles->first_use);
        if (is_with_sink && is_with_sink[END + 2 * i] && (roles->ends_spoilt || (!roles->is_touched && starts_spoilt)))
            g_ptr_array_add(places, LLVMGetBasicBlockTerminator(roles->block));
    }
    return places;
}
