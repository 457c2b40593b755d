#include "gcc/probes/frame_plan.h"

#include "gcc/code/walk.h"
#include "graph/lookups.h"

typedef struct {
    guint first, end; /* Its events. */
    FrameFacts facts; /* On entry. */
    bool is_reached, is_waiting;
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

static const Probe *probe_of(GccStatement statement)
{
    const Probe *probe = gcc_kind_of(statement) == STATEMENT_PLACEHOLDER ? placeholder_probe(statement) : NULL;
    return probe && probe->kind != PROBE_PUSH ? probe : NULL;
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
                g_array_append_vals(events, &(FrameEvent){.statement = statement, .probe = probe_of(statement)}, 1);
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

/* What a push that was not needed costs, with its pop. */
enum { PUSH_OVER_LOOKUP = 16 };

/* Frequencies are guesses, and a lookup after a call adds less to it than one does to a way without calls. */
enum { CALLS_GUESSED_TOO_OFTEN = 32 };

enum { USES = 1, SPOILS = 2 }; /* One that does both uses it first. */

typedef unsigned EventRole(const FramePlanner *planner, const FrameEvent *event);

/* Counters belong to a thread. A fibre that kept them would race with the thread that it had left. */
static unsigned role_for_counters(const FramePlanner *planner, const FrameEvent *event)
{
    if (event->probe)
        return event->probe->kind == PROBE_REGAIN ? SPOILS : event->probe->kind >= PROBE_COUNT ? USES : 0;
    const GccCallee callee = gcc_callee_of(event->statement);
    const bool stays = callee.keeps_to_itself || g_hash_table_contains(planner->stays, callee.function);
    return gcc_kind_of(event->statement) == STATEMENT_PLACEHOLDER || (gcc_is_optimizing() && stays) ? 0 : SPOILS;
}

static unsigned role_for_frame(const FramePlanner *planner G_GNUC_UNUSED, const FrameEvent *event)
{
    return frame_event_shows(event) ? USES : event->before.depth && !event->after.depth ? SPOILS : 0;
}

/* By the index of each block. The entry's is 0, and has no code. */
static uint8_t *choose_places(const FramePlanner *planner, EventRole *role)
{
    g_autofree LookupBlock *uses = g_new0(LookupBlock, gcc_block_limit());
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    uses[0].has_no_room = true;
    g_array_append_vals(edges, &(Edge){0, gcc_block_index(gcc_first_block())}, 1);
    for (EACH_GCC_BLOCK(block)) {
        const BlockPlan *own = plan_of(planner, block);
        LookupBlock *use = &uses[gcc_block_index(block)];
        const FrameFacts end = own->end > own->first ? event_at(planner, own->end - 1)->after : own->facts;
        use->share = gcc_block_share(block) * (role == role_for_frame ? PUSH_OVER_LOOKUP : 1);
        use->has_no_room = !gcc_has_room_at_end(block) || (role == role_for_frame && !end.depth);
        for (guint i = own->first; i < own->end; i++) {
            const unsigned flags = role(planner, event_at(planner, i));
            use->starts_using |= flags & USES && !use->is_touched;
            use->is_touched |= flags != 0;
            use->ends_spoilt = flags ? flags & SPOILS : use->ends_spoilt;
        }
        if (role == role_for_counters && use->ends_spoilt && !use->starts_using)
            use->share /= (double)CALLS_GUESSED_TOO_OFTEN;
        for (unsigned i = 0; i < gcc_way_count(block); i++)
            g_array_append_vals(edges, &(Edge){gcc_block_index(block), gcc_block_index(gcc_way_out(block, i).to)}, 1);
    }
    return lookups_choose(uses, gcc_block_limit(), edges);
}

static void place_lookups(const FramePlanner *planner)
{
    g_autofree uint8_t *places = gcc_is_optimizing() ? choose_places(planner, role_for_counters) : NULL;
    for (EACH_GCC_BLOCK(block)) {
        const unsigned chosen = places ? places[gcc_block_index(block)] : LOOKUP_AT_FIRST_USE;
        bool is_spoilt = chosen & LOOKUP_AT_FIRST_USE;
        for (guint i = plan_of(planner, block)->first; i < plan_of(planner, block)->end; i++) {
            const unsigned flags = role_for_counters(planner, event_at(planner, i));
            event_at(planner, i)->needs_counters = flags & USES && is_spoilt;
            is_spoilt = flags ? flags & SPOILS : is_spoilt;
        }
        if (chosen & LOOKUP_AT_END)
            g_ptr_array_add(planner->plan.early_lookups, block);
    }
}

/* Each call could push the frame if it is not there yet. Where many would ask, it is pushed before them all. */
static bool place_pushes(const FramePlanner *planner)
{
    g_autofree uint8_t *places = choose_places(planner, role_for_frame);
    bool has_placed = false;
    for (EACH_GCC_BLOCK(block)) {
        if (places[gcc_block_index(block)] & LOOKUP_AT_END) {
            gcc_at_end(block);
            placeholder_put((Probe){.kind = PROBE_PUSH}, NULL);
            has_placed = true;
        }
    }
    return has_placed;
}

static void read_events(FramePlanner *planner)
{
    memset(planner->blocks, 0, gcc_block_limit() * sizeof *planner->blocks);
    g_array_set_size(planner->plan.events, 0);
    find_events(planner);
    find_facts(planner);
}

FramePlan frame_plan_of(GHashTable *stays)
{
    g_autofree BlockPlan *blocks = g_new0(BlockPlan, gcc_block_limit());
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    FramePlanner planner = {
        {g_array_new(false, false, sizeof(FrameEvent)), 0, g_new(FrameFacts, gcc_block_limit()), g_ptr_array_new()},
        blocks,
        taken,
        stays};
    read_events(&planner);
    if (gcc_is_optimizing() && planner.plan.cell_count && place_pushes(&planner))
        read_events(&planner);
    place_lookups(&planner);
    for (uint32_t i = 0; i < gcc_block_limit(); i++)
        planner.plan.at_starts[i] = blocks[i].facts;
    return planner.plan;
}
