#include "llvm/lower/cell_plan.h"

/* What a cell is known to hold: a Level, an empty one, or this. */
static const Level unknown = {CELL_SUM, NULL};

typedef struct {
    LLVMValueRef instruction;
    GArray *levels;
    enum {
        SHOWS,   /* Every level must be in its cell, and the cells above them empty. */
        RETIRES, /* The cells above the levels must be empty. The levels may lag: what they held is still true. */
        REGAINS, /* The runtime empties the cells above the levels. */
    } need;
} Event;

bool level_is_wide(Level level)
{
    return (level.cell & CELL_KIND_MASK) == CELL_WIDE_SITE;
}

LLVMValueRef level_site_cell(const Ir *ir, Level level)
{
    LLVMValueRef added =
        level_is_wide(level) ? LLVMBuildLShr(ir->builder, level.sum, ir_word(ir, CELL_PAYLOAD_BITS), "") : level.sum;
    if (!added)
        return ir_word(ir, level.cell);
    return LLVMBuildAdd(ir->builder, LLVMBuildShl(ir->builder, added, ir_word(ir, CELL_KIND_BITS), ""),
                        ir_word(ir, level.cell), "");
}

LLVMValueRef level_sum_cell(const Ir *ir, Level level)
{
    return LLVMBuildOr(ir->builder, LLVMBuildShl(ir->builder, level.sum, ir_word(ir, CELL_KIND_BITS), ""),
                       ir_word(ir, CELL_SUM), "");
}

unsigned cells_of_levels(const GArray *levels)
{
    unsigned cells = 0;
    for (guint i = 0; i < levels->len; i++)
        cells += level_is_wide(g_array_index(levels, Level, i)) ? 2 : 1;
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
    g_array_unref(((Event *)event)->levels);
}

/* Whether the next site is reached before anything can fault. */
static bool is_followed_by_site(LLVMValueRef entry)
{
    LLVMValueRef next = LLVMGetNextInstruction(entry);
    while (LLVMIsACastInst(next) || LLVMIsAGetElementPtrInst(next) || LLVMIsACmpInst(next) ||
           placeholder_of(next) == PLACEHOLDER_ENTRY)
        next = LLVMGetNextInstruction(next);
    g_autoptr(GArray) levels = is_real_call(next) || placeholder_of(next) == PLACEHOLDER_MARK ? levels_of(next) : NULL;
    return levels && levels->len;
}

/* Entering an inlined function is not worth a store; its first call or loop shows it. */
static bool read_event(LLVMValueRef instruction, bool *entered, Event *event)
{
    if (leaves_frame(instruction)) {
        *event = (Event){instruction, g_array_new(false, false, sizeof(Level)), RETIRES};
        return true;
    }
    g_autoptr(GArray) levels = levels_of(instruction);
    const Placeholder kind = levels ? placeholder_of(instruction) : PLACEHOLDER_NONE;
    if (!levels || placeholder_is_for_traces(kind) || (kind == PLACEHOLDER_ENTRY && (*entered || levels->len > 1)))
        return false;
    *entered |= kind == PLACEHOLDER_ENTRY;
    if (kind == PLACEHOLDER_ENTRY && is_followed_by_site(instruction))
        return false;
    const bool returns = levels->len && !g_array_index(levels, Level, levels->len - 1).cell;
    g_array_set_size(levels, levels->len - returns);
    /* Inlining this deep does not happen by accident; those frames are left out of backtraces. */
    while (cells_of_levels(levels) > MAX_FRAME_CELLS)
        g_array_set_size(levels, levels->len - 1);
    const bool counts = kind == PLACEHOLDER_COUNT || kind == PLACEHOLDER_HASH;
    *event = (Event){instruction, g_steal_pointer(&levels),
                     kind == PLACEHOLDER_REGAIN ? REGAINS
                     : counts && returns        ? RETIRES
                                                : SHOWS};
    return true;
}

typedef struct {
    LLVMBasicBlockRef block;
    GArray *events;
    Level *on_entry; /* By cell; null until the block is reached. */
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
        *facts = (BlockFacts){block, g_array_new(false, false, sizeof(Event)), NULL, false};
        g_array_set_clear_func(facts->events, event_clear);
        for (EACH_INSTRUCTION(instruction, block)) {
            Event event;
            plan->is_leaf &= !is_real_call(instruction) && !LLVMIsALandingPadInst(instruction);
            if (!read_event(instruction, &entered, &event))
                continue;
            g_array_append_val(facts->events, event);
            if (event.need == SHOWS)
                plan->cell_count = MAX(plan->cell_count, cells_of_levels(event.levels));
        }
        g_hash_table_insert(blocks, block, facts);
    }
    return blocks;
}

static bool are_same(Level left, Level right)
{
    return left.cell == right.cell && left.sum == right.sum;
}

static void store(Level *cells, unsigned cell, Level level, GArray *stores)
{
    if (are_same(cells[cell], level))
        return;
    const CellStore needed = {cell, level, level_is_wide(level) && cells[cell].cell};
    if (stores)
        g_array_append_val(stores, needed);
    cells[cell] = level;
}

/* Inner cells are emptied first and filled last, so that a frame never shows without its callers. */
static void apply(const Event *event, Level *cells, unsigned cell_count, GArray *stores)
{
    for (unsigned cell = cell_count; cell-- > cells_of_levels(event->levels);)
        store(cells, cell, (Level){0, NULL}, event->need == REGAINS ? NULL : stores);
    unsigned cell = 0;
    for (guint i = 0; event->need == SHOWS && i < event->levels->len; i++) {
        const Level level = g_array_index(event->levels, Level, i);
        store(cells, cell++, level, stores);
        if (level_is_wide(level))
            cells[cell++] = (Level){0, NULL}; /* A CELL_SUM is no site, so it is as good as empty. */
    }
}

static bool merge_into(BlockFacts *facts, const Level *cells, unsigned cell_count)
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
    g_autofree Level *cells = g_new0(Level, cell_count);
    GQueue waiting = G_QUEUE_INIT;
    BlockFacts *facts = g_hash_table_lookup(blocks, LLVMGetEntryBasicBlock(function));
    for (merge_into(facts, cells, cell_count); facts; facts = g_queue_pop_head(&waiting)) {
        facts->waiting = false;
        memcpy(cells, facts->on_entry, cell_count * sizeof *cells);
        for (guint i = 0; i < facts->events->len; i++)
            apply(&g_array_index(facts->events, Event, i), cells, cell_count, NULL);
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
            const Event *event = &g_array_index(facts->events, Event, i);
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
