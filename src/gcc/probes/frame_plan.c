#include "gcc/probes/frame_plan.h"

#include "gcc/code/walk.h"

typedef struct {
    guint first, end; /* Its events. */
    FrameFacts facts; /* On entry. */
    bool is_reached, is_waiting;
    bool has_counters; /* On entry. */
} BlockPlan;

typedef struct {
    FramePlan plan;
    BlockPlan *blocks; /* By index. */
    GHashTable *taken; /* By the output of each PROBE_ENTER: its first cell. */
    GHashTable *stays;
} FramePlanner;

static BlockPlan *plan_of(const FramePlanner *planner, GccBlock block)
{
    return &planner->blocks[gcc_block_index(block)];
}

static FrameEvent *event_at(const FramePlanner *planner, guint index)
{
    return &g_array_index(planner->plan.events, FrameEvent, index);
}

static void find_events(const FramePlanner *planner)
{
    GArray *events = planner->plan.events;
    for (EACH_GCC_BLOCK(block)) {
        plan_of(planner, block)->first = events->len;
        for (EACH_STATEMENT(statement, block)) {
            const StatementKind kind = gcc_kind_of(statement);
            if (kind == STATEMENT_PLACEHOLDER ||
                (kind == STATEMENT_CALL && !g_str_has_prefix(gcc_callee_of(statement).symbol, "footpath2_resolver")))
                g_array_append_vals(
                    events,
                    &(FrameEvent){.statement = statement,
                                  .probe = kind == STATEMENT_CALL ? NULL : placeholder_probe(statement)},
                    1);
        }
        plan_of(planner, block)->end = events->len;
    }
}

bool frame_event_shows(const FrameEvent *event)
{
    if (!event->probe)
        return event->before.depth && !gcc_callee_of(event->statement).returns_twice;
    return event->probe->kind == PROBE_SHOWN || event->probe->kind == PROBE_PLACE || event->probe->kind == PROBE_TURN;
}

static CellSet cells_below(unsigned cell)
{
    return cell_set_of(cell) - 1;
}

/* Copies of an entry are all at one depth, and one that is not found is that of the machine function itself. */
static unsigned first_cell(const FramePlanner *planner, const FrameEvent *event)
{
    if (event->probe->kind == PROBE_REGAIN)
        return GPOINTER_TO_UINT(
            g_hash_table_lookup(planner->taken, gcc_source_of(placeholder_value(event->statement))));
    return event->before.depth -
           (event->probe->kind == PROBE_ENTER ? 0 : MIN(event->before.depth, probe_width(event->probe)));
}

static FrameFacts after(FramePlanner *planner, FrameEvent *event)
{
    FrameFacts facts = event->before;
    const ProbeKind kind = event->probe ? event->probe->kind : PROBE_COUNT;
    if (kind != PROBE_COUNT) {
        event->cell = first_cell(planner, event);
        facts.depth = event->cell + (kind == PROBE_LEAVE ? 0 : probe_width(event->probe));
        facts.shown &= cells_below(event->cell);
    }
    if (kind == PROBE_ENTER)
        g_hash_table_insert(planner->taken, event->statement, GUINT_TO_POINTER(event->cell));
    if (kind == PROBE_LEAVE || kind == PROBE_REGAIN) {
        facts.may_hold &= event->cell < 64 ? cells_below(event->cell) : ~(CellSet)0;
        facts.is_pushed &= facts.depth > 0;
        facts.may_be_pushed &= facts.depth > 0;
    }
    if (frame_event_shows(event)) {
        facts.shown = cells_below(facts.depth);
        facts.may_hold |= cells_below(facts.depth) | (facts.depth > 63 ? cell_set_of(63) : 0);
        facts.is_pushed = facts.may_be_pushed = true;
        planner->plan.cell_count = MAX(planner->plan.cell_count, facts.depth);
    }
    return facts;
}

static bool merge(BlockPlan *block, FrameFacts facts)
{
    const FrameFacts old = block->facts;
    if (block->is_reached)
        facts = (FrameFacts){MAX(old.depth, facts.depth), old.shown & facts.shown, old.may_hold | facts.may_hold,
                             old.is_pushed && facts.is_pushed, old.may_be_pushed || facts.may_be_pushed};
    const bool has_changed = !block->is_reached || old.depth != facts.depth || old.shown != facts.shown ||
                             old.may_hold != facts.may_hold || old.is_pushed != facts.is_pushed ||
                             old.may_be_pushed != facts.may_be_pushed;
    block->facts = facts;
    block->is_reached = true;
    return has_changed;
}

static void find_facts(FramePlanner *planner)
{
    g_autoptr(GQueue) waiting = g_queue_new();
    merge(plan_of(planner, gcc_first_block()), (FrameFacts){0});
    for (GccBlock block = gcc_first_block(); block; block = g_queue_pop_head(waiting)) {
        BlockPlan *own = plan_of(planner, block);
        FrameFacts facts = own->facts;
        own->is_waiting = false;
        for (guint i = own->first; i < own->end; i++) {
            event_at(planner, i)->before = facts;
            facts = event_at(planner, i)->after = after(planner, event_at(planner, i));
        }
        for (unsigned i = 0; i < gcc_way_count(block); i++) {
            BlockPlan *next = plan_of(planner, gcc_way_out(block, i).to);
            if (merge(next, facts) && !next->is_waiting) {
                next->is_waiting = true;
                g_queue_push_tail(waiting, gcc_way_out(block, i).to);
            }
        }
    }
}

/* Counters belong to a thread. A fibre that kept them would race with the thread that it had left. */
static bool loses_counters(const FramePlanner *planner, const FrameEvent *event)
{
    if (event->probe)
        return event->probe->kind == PROBE_REGAIN;
    const GccCallee callee = gcc_callee_of(event->statement);
    return !gcc_is_optimizing() || !(callee.keeps_to_itself || g_hash_table_contains(planner->stays, callee.function));
}

static bool uses_counters(const FrameEvent *event)
{
    return event->probe && event->probe->kind >= PROBE_COUNT;
}

/* Returns whether it has them at its end. */
static bool place_lookups_in(const FramePlanner *planner, const BlockPlan *block)
{
    bool has_counters = block->has_counters;
    for (guint i = block->first; i < block->end; i++) {
        FrameEvent *event = event_at(planner, i);
        event->needs_counters = uses_counters(event) && !has_counters;
        has_counters = (has_counters || uses_counters(event)) && !loses_counters(planner, event);
    }
    return has_counters;
}

static void place_lookups(const FramePlanner *planner)
{
    for (EACH_GCC_BLOCK(block))
        plan_of(planner, block)->has_counters = gcc_is_optimizing() && block != gcc_first_block();
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (EACH_GCC_BLOCK(block)) {
            const bool has_counters = place_lookups_in(planner, plan_of(planner, block));
            for (unsigned i = 0; !has_counters && i < gcc_way_count(block); i++) {
                BlockPlan *next = plan_of(planner, gcc_way_out(block, i).to);
                has_changed |= next->has_counters;
                next->has_counters = false;
            }
        }
    }
}

FramePlan frame_plan_of(GHashTable *stays)
{
    g_autofree BlockPlan *blocks = g_new0(BlockPlan, gcc_block_limit());
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    FramePlanner planner = {
        {g_array_new(false, false, sizeof(FrameEvent)), 0, g_new(FrameFacts, gcc_block_limit())}, blocks, taken, stays};
    find_events(&planner);
    find_facts(&planner);
    place_lookups(&planner);
    for (uint32_t i = 0; i < gcc_block_limit(); i++)
        planner.plan.at_starts[i] = blocks[i].facts;
    return planner.plan;
}
