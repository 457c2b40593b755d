#include "llvm/frames/cell_plan.h"

#include "abi/cells.h"
#include "llvm/emit/placeholders.h"

/* What a cell is known to hold: a FrameState, an empty one, or this. */
static const FrameState unknown = {CELL_SUM, NULL, 0}, empty = {0}, idle = {IDLE_CELL, NULL, 0};

typedef struct {
    LLVMValueRef instruction;
    GArray *states;
    enum {
        SHOWS,   /* Every state must be in its cell, and the cells above them empty. */
        RETIRES, /* The cells above the states must be empty. The states may lag: what they held is still true. */
        REGAINS, /* The runtime empties the cells above the states. */
        WAITS,   /* For a call that has no site. Some cell must not be empty. */
        FAULTS,  /* It may fault. Its states are FaultFrames. */
    } need;
} CellEvent;

static LLVMValueRef path_of(const Ir *ir, FrameState state)
{
    return state.sum ? LLVMBuildAdd(ir->builder, state.sum, ir_word(ir, state.offset), "") : ir_word(ir, state.offset);
}

LLVMValueRef site_cell(const Ir *ir, FrameState state)
{
    const bool is_wide = frame_state_is_wide(state);
    LLVMValueRef added =
        is_wide ? LLVMBuildLShr(ir->builder, path_of(ir, state), ir_word(ir, CELL_PAYLOAD_BITS), "") : state.sum;
    LLVMValueRef cell =
        ir_word(ir, is_wide || !state.cell ? state.cell : state.cell + (state.offset << CELL_KIND_BITS));
    return added
               ? LLVMBuildAdd(ir->builder, LLVMBuildShl(ir->builder, added, ir_word(ir, CELL_KIND_BITS), ""), cell, "")
               : cell;
}

LLVMValueRef sum_cell(const Ir *ir, FrameState state)
{
    return LLVMBuildOr(ir->builder, LLVMBuildShl(ir->builder, path_of(ir, state), ir_word(ir, CELL_KIND_BITS), ""),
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
    g_array_unref(((CellEvent *)event)->states);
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

static GArray *no_states(void)
{
    return g_array_new(false, false, sizeof(FrameState));
}

/* Entering an inlined function is not worth a store; its first call or loop shows it. */
static bool read_event(LLVMValueRef instruction, bool *entered, CellEvent *event)
{
    if (leaves_frame(instruction)) {
        *event = (CellEvent){instruction, no_states(), RETIRES};
        return true;
    }
    g_autoptr(GArray) states = frame_states_of(instruction);
    const bool calls = is_real_call(instruction) || may_switch_stacks(instruction);
    if (calls && !states) {
        *event = (CellEvent){instruction, no_states(), WAITS};
        return true;
    }
    const Placeholder kind = states ? placeholder_of(instruction) : PLACEHOLDER_NONE;
    if (!states || placeholder_is_for_traces(kind) || has_metadata(instruction, BEFORE_LOOP) ||
        (kind == PLACEHOLDER_ENTRY && (*entered || states->len > 1)))
        return false;
    *entered |= kind == PLACEHOLDER_ENTRY;
    if (kind == PLACEHOLDER_ENTRY && is_followed_by_site(instruction))
        return false;
    const bool returns = states->len && !g_array_index(states, FrameState, states->len - 1).cell;
    g_array_set_size(states, states->len - returns);
    /* Inlining this deep does not happen by accident; those frames are left out of backtraces. */
    while (cells_of_states(states) > MAX_FRAME_CELLS)
        g_array_set_size(states, states->len - 1);
    if (calls && !states->len)
        g_array_append_val(states, idle);
    const bool counts = kind == PLACEHOLDER_COUNT || kind == PLACEHOLDER_HASH;
    *event = (CellEvent){instruction, g_steal_pointer(&states),
                         kind == PLACEHOLDER_REGAIN ? REGAINS
                         : counts && returns        ? RETIRES
                                                    : SHOWS};
    return true;
}

typedef struct {
    LLVMBasicBlockRef block;
    bool has_frame;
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

static GHashTable *gather_events(LLVMValueRef function, GHashTable *region, const FaultSites *faults, CellPlan *plan)
{
    GHashTable *blocks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)block_facts_free);
    bool entered = !function_is_probed(function);
    for (EACH_BLOCK(block, function)) {
        BlockFacts *facts = g_new(BlockFacts, 1);
        *facts = (BlockFacts){block, g_hash_table_contains(region, block), g_array_new(false, false, sizeof(CellEvent)),
                              NULL, false};
        g_array_set_clear_func(facts->events, event_clear);
        for (EACH_INSTRUCTION(instruction, block)) {
            const GArray *frames = faults ? fault_sites_frames(faults, instruction) : NULL;
            if (frames)
                g_array_append_vals(facts->events, &(CellEvent){instruction, g_array_ref((GArray *)frames), FAULTS}, 1);
            CellEvent event;
            plan->is_leaf &=
                !is_real_call(instruction) && !LLVMIsALandingPadInst(instruction) && !may_switch_stacks(instruction);
            if (!read_event(instruction, &entered, &event))
                continue;
            g_array_append_val(facts->events, event);
            if (event.need == SHOWS && facts->has_frame)
                plan->cell_count = MAX(plan->cell_count, cells_of_states(event.states));
        }
        g_hash_table_insert(blocks, block, facts);
    }
    return blocks;
}

static bool are_same(FrameState left, FrameState right)
{
    return left.cell == right.cell && left.sum == right.sum && left.offset == right.offset;
}

static void store(FrameState *cells, unsigned cell, FrameState state, GArray *stores)
{
    const FrameState simple = frame_state_simplified(state);
    if (are_same(cells[cell], simple))
        return;
    const CellStore needed = {cell, state, frame_state_is_wide(state) && cells[cell].cell};
    if (stores)
        g_array_append_val(stores, needed);
    cells[cell] = simple;
}

/* Inner cells are emptied first and filled last, so that a frame never shows without its callers. */
static void update_cells(const CellEvent *event, FrameState *cells, unsigned cell_count, GArray *stores)
{
    if (event->need == WAITS) {
        if (!cells[0].cell || callee_of(event->instruction) == parent_function(event->instruction))
            store(cells, 0, are_same(cells[0], unknown) || !cells[0].cell ? idle : cells[0], stores);
        return;
    }
    for (unsigned cell = cell_count; cell-- > cells_of_states(event->states);)
        store(cells, cell, empty, event->need == REGAINS ? NULL : stores);
    unsigned cell = 0;
    for (guint i = 0; event->need == SHOWS && i < event->states->len; i++) {
        const FrameState state = g_array_index(event->states, FrameState, i);
        store(cells, cell++, state, stores);
        if (frame_state_is_wide(state))
            cells[cell++] = empty; /* A CELL_SUM is no site, so it is as good as empty. */
    }
}

static void apply(const BlockFacts *facts, const CellEvent *event, FrameState *cells, unsigned count, CellWork *work)
{
    if (event->need == FAULTS && work)
        work->fault = fault_plan_new(event->states, cells, count);
    else if (event->need != FAULTS && facts->has_frame && count)
        update_cells(event, cells, count, work ? work->stores : NULL);
}

static bool merge_into(BlockFacts *facts, const FrameState *cells, unsigned count)
{
    if (!facts->on_entry) {
        facts->on_entry = g_memdup2(cells, (count + 1) * sizeof *cells);
        return true;
    }
    bool changed = false;
    for (unsigned cell = 0; cell < count; cell++) {
        if (!are_same(facts->on_entry[cell], cells[cell]) && !are_same(facts->on_entry[cell], unknown)) {
            facts->on_entry[cell] = unknown;
            changed = true;
        }
    }
    return changed;
}

static void solve(GHashTable *blocks, LLVMValueRef function, unsigned count)
{
    g_autofree FrameState *cells = g_new0(FrameState, count + 1); /* Never null. */
    GQueue waiting = G_QUEUE_INIT;
    BlockFacts *facts = g_hash_table_lookup(blocks, LLVMGetEntryBasicBlock(function));
    for (merge_into(facts, cells, count); facts; facts = g_queue_pop_head(&waiting)) {
        facts->waiting = false;
        memcpy(cells, facts->on_entry, count * sizeof *cells);
        for (guint i = 0; i < facts->events->len; i++)
            apply(facts, &g_array_index(facts->events, CellEvent, i), cells, count, NULL);
        for (EACH_SUCCESSOR(i, facts->block)) {
            BlockFacts *next = g_hash_table_lookup(blocks, successor_of(facts->block, i));
            if (merge_into(next, cells, count) && !next->waiting) {
                next->waiting = true;
                g_queue_push_tail(&waiting, next);
            }
        }
    }
}

static void work_free(CellWork *work)
{
    g_array_unref(work->stores);
    g_free(work->fault);
    g_free(work);
}

static CellWork *work_before(const CellPlan *plan, LLVMValueRef instruction)
{
    if (!g_hash_table_contains(plan->work, instruction)) {
        const CellWork work = {g_array_new(false, false, sizeof(CellStore)), NULL};
        g_hash_table_insert(plan->work, instruction, g_memdup2(&work, sizeof work));
    }
    return g_hash_table_lookup(plan->work, instruction);
}

CellPlan cell_plan_of(LLVMValueRef function, GHashTable *region, const FaultSites *faults)
{
    CellPlan plan = {0, true, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)work_free)};
    g_autoptr(GHashTable) blocks = gather_events(function, region, faults, &plan);
    if (!plan.cell_count && !faults)
        return plan;
    solve(blocks, function, plan.cell_count);
    for (EACH_BLOCK(block, function)) {
        const BlockFacts *facts = g_hash_table_lookup(blocks, block);
        for (guint i = 0; facts->on_entry && i < facts->events->len; i++) {
            const CellEvent *event = &g_array_index(facts->events, CellEvent, i);
            apply(facts, event, facts->on_entry, plan.cell_count, work_before(&plan, event->instruction));
        }
    }
    return plan;
}

void cell_plan_clear(CellPlan *plan)
{
    g_hash_table_unref(plan->work);
}
