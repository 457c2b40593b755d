#include "llvm/frames/cell_plan.h"

#include "abi/cells.h"
#include "llvm/emit/placeholders.h"

/* What a cell is known to hold: a FrameState, an empty one, or this. */
static const FrameState unknown = {CELL_SUM, NULL};

typedef struct {
    LLVMValueRef instruction;
    GArray *states;
    enum {
        SHOWS,   /* Every state must be in its cell, and the cells above them empty. */
        RETIRES, /* The cells above the states must be empty. The states may lag: what they held is still true. */
        REGAINS, /* The runtime empties the cells above the states. */
    } need;
} FrameEvent;

bool frame_state_is_wide(FrameState state)
{
    return (state.cell & CELL_KIND_MASK) == CELL_WIDE_SITE;
}

LLVMValueRef site_cell(const Ir *ir, FrameState state)
{
    LLVMValueRef added = frame_state_is_wide(state)
                             ? LLVMBuildLShr(ir->builder, state.sum, ir_word(ir, CELL_PAYLOAD_BITS), "")
                             : state.sum;
    if (!added)
        return ir_word(ir, state.cell);
    return LLVMBuildAdd(ir->builder, LLVMBuildShl(ir->builder, added, ir_word(ir, CELL_KIND_BITS), ""),
                        ir_word(ir, state.cell), "");
}

LLVMValueRef sum_cell(const Ir *ir, FrameState state)
{
    return LLVMBuildOr(ir->builder, LLVMBuildShl(ir->builder, state.sum, ir_word(ir, CELL_KIND_BITS), ""),
                       ir_word(ir, CELL_SUM), "");
}

unsigned cells_of_states(const GArray *states)
{
    unsigned cells = 0;
    for (guint i = 0; i < states->len; i++)
        cells += frame_state_is_wide(g_array_index(states, FrameState, i)) ? 2 : 1;
    return cells;
}

static bool is_tail_call(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && (is_musttail(instruction) || has_metadata(instruction, LEAVES_FRAME));
}

bool leaves_frame(LLVMValueRef instruction)
{
    return LLVMIsAReturnInst(instruction) ? !is_tail_call(LLVMGetPreviousInstruction(instruction))
                                          : is_tail_call(instruction);
}

static void event_clear(void *event)
{
    g_array_unref(((FrameEvent *)event)->states);
}

/* Whether the next site is reached before anything can fault. */
static bool is_followed_by_site(LLVMValueRef entry)
{
    LLVMValueRef next = LLVMGetNextInstruction(entry);
    while (LLVMIsACastInst(next) || LLVMIsAGetElementPtrInst(next) || LLVMIsACmpInst(next) ||
           placeholder_of(next) == PLACEHOLDER_ENTRY)
        next = LLVMGetNextInstruction(next);
    g_autoptr(GArray) states =
        is_real_call(next) || placeholder_of(next) == PLACEHOLDER_SITE ? frame_states_of(next) : NULL;
    return states && states->len;
}

/* Entering an inlined function is not worth a store; its first call or loop shows it. */
static bool read_event(LLVMValueRef instruction, bool *entered, FrameEvent *event)
{
    if (leaves_frame(instruction)) {
        *event = (FrameEvent){instruction, g_array_new(false, false, sizeof(FrameState)), RETIRES};
        return true;
    }
    g_autoptr(GArray) states = frame_states_of(instruction);
    const Placeholder kind = states ? placeholder_of(instruction) : PLACEHOLDER_NONE;
    if (!states || placeholder_is_for_traces(kind) || (kind == PLACEHOLDER_ENTRY && (*entered || states->len > 1)))
        return false;
    *entered |= kind == PLACEHOLDER_ENTRY;
    if (kind == PLACEHOLDER_ENTRY && is_followed_by_site(instruction))
        return false;
    const bool returns = states->len && !g_array_index(states, FrameState, states->len - 1).cell;
    g_array_set_size(states, states->len - returns);
    /* Inlining this deep does not happen by accident; those frames are left out of backtraces. */
    while (cells_of_states(states) > MAX_FRAME_CELLS)
        g_array_set_size(states, states->len - 1);
    const bool counts = kind == PLACEHOLDER_COUNT || kind == PLACEHOLDER_HASH;
    *event = (FrameEvent){instruction, g_steal_pointer(&states),
                          kind == PLACEHOLDER_REGAIN ? REGAINS
                          : counts && returns        ? RETIRES
                                                     : SHOWS};
    return true;
}

typedef struct {
    LLVMBasicBlockRef block;
    GArray *events;
    FrameState *on_entry; /* By cell; null until the block is reached. */
    bool waiting;
} BlockFacts;

static void block_facts_free(BlockFacts *facts)
{
    g_array_unref(facts->events);
    g_free(facts->on_entry);
    g_free(facts);
}

static GHashTable *gather_events(LLVMValueRef function, CellPlan *plan)
{
    GHashTable *blocks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)block_facts_free);
    bool entered = !function_is_probed(function);
    for (EACH_BLOCK(block, function)) {
        BlockFacts *facts = g_new(BlockFacts, 1);
        *facts = (BlockFacts){block, g_array_new(false, false, sizeof(FrameEvent)), NULL, false};
        g_array_set_clear_func(facts->events, event_clear);
        for (EACH_INSTRUCTION(instruction, block)) {
            FrameEvent event;
            plan->is_leaf &= !is_real_call(instruction) && !LLVMIsALandingPadInst(instruction);
            if (!read_event(instruction, &entered, &event))
                continue;
            g_array_append_val(facts->events, event);
            if (event.need == SHOWS)
                plan->cell_count = MAX(plan->cell_count, cells_of_states(event.states));
        }
        g_hash_table_insert(blocks, block, facts);
    }
    return blocks;
}

static bool are_same(FrameState left, FrameState right)
{
    return left.cell == right.cell && left.sum == right.sum;
}

static void store(FrameState *cells, unsigned cell, FrameState state, GArray *stores)
{
    if (are_same(cells[cell], state))
        return;
    const CellStore needed = {cell, state, frame_state_is_wide(state) && cells[cell].cell};
    if (stores)
        g_array_append_val(stores, needed);
    cells[cell] = state;
}

/* Inner cells are emptied first and filled last, so that a frame never shows without its callers. */
static void apply(const FrameEvent *event, FrameState *cells, unsigned cell_count, GArray *stores)
{
    for (unsigned cell = cell_count; cell-- > cells_of_states(event->states);)
        store(cells, cell, (FrameState){0, NULL}, event->need == REGAINS ? NULL : stores);
    unsigned cell = 0;
    for (guint i = 0; event->need == SHOWS && i < event->states->len; i++) {
        const FrameState state = g_array_index(event->states, FrameState, i);
        store(cells, cell++, state, stores);
        if (frame_state_is_wide(state))
            cells[cell++] = (FrameState){0, NULL}; /* A CELL_SUM is no site, so it is as good as empty. */
    }
}

static bool merge_into(BlockFacts *facts, const FrameState *cells, unsigned cell_count)
{
    if (!facts->on_entry) {
        facts->on_entry = g_memdup2(cells, cell_count * sizeof *cells);
        return true;
    }
    bool changed = false;
    for (unsigned cell = 0; cell < cell_count; cell++) {
        if (!are_same(facts->on_entry[cell], cells[cell]) && !are_same(facts->on_entry[cell], unknown)) {
            facts->on_entry[cell] = unknown;
            changed = true;
        }
    }
    return changed;
}

static void solve(GHashTable *blocks, LLVMValueRef function, unsigned cell_count)
{
    g_autofree FrameState *cells = g_new0(FrameState, cell_count);
    GQueue waiting = G_QUEUE_INIT;
    BlockFacts *facts = g_hash_table_lookup(blocks, LLVMGetEntryBasicBlock(function));
    for (merge_into(facts, cells, cell_count); facts; facts = g_queue_pop_head(&waiting)) {
        facts->waiting = false;
        memcpy(cells, facts->on_entry, cell_count * sizeof *cells);
        for (guint i = 0; i < facts->events->len; i++)
            apply(&g_array_index(facts->events, FrameEvent, i), cells, cell_count, NULL);
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(facts->block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            BlockFacts *next = g_hash_table_lookup(blocks, LLVMGetSuccessor(terminator, i));
            if (merge_into(next, cells, cell_count) && !next->waiting) {
                next->waiting = true;
                g_queue_push_tail(&waiting, next);
            }
        }
    }
}

CellPlan cell_plan_of(LLVMValueRef function)
{
    CellPlan plan = {0, true, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    g_autoptr(GHashTable) blocks = gather_events(function, &plan);
    if (!plan.cell_count)
        return plan;
    solve(blocks, function, plan.cell_count);
    for (EACH_BLOCK(block, function)) {
        const BlockFacts *facts = g_hash_table_lookup(blocks, block);
        for (guint i = 0; facts->on_entry && i < facts->events->len; i++) {
            const FrameEvent *event = &g_array_index(facts->events, FrameEvent, i);
            GArray *stores = g_array_new(false, false, sizeof(CellStore));
            apply(event, facts->on_entry, plan.cell_count, stores);
            g_hash_table_insert(plan.stores, event->instruction, stores);
        }
    }
    return plan;
}

void cell_plan_clear(CellPlan *plan)
{
    g_hash_table_unref(plan->stores);
}
