#include "gcc/probes/lower.h"

#include "abi/cells.h"
#include "format/map/frames.h"
#include "format/map/layout.h"
#include "gcc/code/walk.h"
#include "gcc/probes/assembly.h"
#include "gcc/probes/frame_plan.h"
#include "gcc/probes/repeats.h"
#include "gcc/tables/scopes.h"
#include "mapping/options.h"

enum { RARELY = 0, EVENLY = 50 };

typedef struct {
    const LoweredUnit *unit;
    GccValue counters, top; /* Variables. The top is 0 while there is no frame. */
    GccValue *cells;        /* A variable for each, with what it should hold. */
    unsigned cell_count;
    bool *may_be_wide; /* By cell. */
    uint64_t bytes;    /* Of the frame. */
    uint64_t gap;      /* What a signal handler leaves below it, for the frame of a leaf that clang has compiled. */
} GimpleLowerer;

static void store_field(const GimpleLowerer *lowerer, uint64_t index, GccValue value)
{
    ASSEMBLE(store_at, lowerer->top, gcc_word(index * sizeof(Cell) - lowerer->bytes - TOP_BIAS), value);
}

static void push(const GimpleLowerer *lowerer)
{
    const uint64_t pushed = lowerer->gap + lowerer->bytes;
    const GccValue sizes[] = {gcc_word(pushed), gcc_word(lowerer->bytes)};
    gcc_assign(lowerer->top, assemble(pushed < SMALL_FRAME_BYTES ? gcc_target->push_frame : gcc_target->push_large,
                                      sizes, G_N_ELEMENTS(sizes)));
    store_field(lowerer, FRAME_HEADER_CELLS - 1,
                assemble(gcc_target->load_constant, &(GccValue){gcc_word(lowerer->unit->id)}, 1));
}

static void pop(const GimpleLowerer *lowerer)
{
    ASSEMBLE(pop_frame, gcc_word(lowerer->gap + lowerer->bytes), lowerer->top,
             gcc_word(lowerer->bytes | lowerer->gap << POP_GAP_SHIFT));
}

/* Brings the first `depth` cells up to date. A wide site is two stores, between which it must not name another sum. */
static void show(const GimpleLowerer *lowerer, FrameFacts facts, unsigned depth)
{
    if (!facts.is_pushed && facts.may_be_pushed) {
        gcc_begin_if(lowerer->top, EVENLY);
        gcc_else();
        push(lowerer);
        gcc_end_if();
    } else if (!facts.is_pushed) {
        push(lowerer);
    }
    for (unsigned cell = 0; cell < depth; cell++) {
        if (facts.shown & cell_set_of(cell))
            continue;
        const bool has_sum = lowerer->may_be_wide[cell] && cell + 1 < depth;
        if (has_sum) {
            store_field(lowerer, FRAME_HEADER_CELLS + cell, gcc_word(IDLE_CELL));
            store_field(lowerer, FRAME_HEADER_CELLS + cell + 1, lowerer->cells[cell + 1]);
        }
        store_field(lowerer, FRAME_HEADER_CELLS + cell, lowerer->cells[cell]);
        cell += has_sum && !lowerer->may_be_wide[cell + 1];
    }
}

static void set_cell(const GimpleLowerer *lowerer, unsigned cell, GccValue value)
{
    if (cell < lowerer->cell_count)
        gcc_assign(lowerer->cells[cell], value);
}

static void set_place(const GimpleLowerer *lowerer, const FrameEvent *event, NodeId node)
{
    for (unsigned i = 0; i < probe_width(event->probe); i++)
        set_cell(lowerer, event->cell + i,
                 gcc_word(i ? CELL_SUM : frames_site_cell(event->probe->function, node, false)));
}

static void set_site(const GimpleLowerer *lowerer, const FrameEvent *event)
{
    const Probe *probe = event->probe;
    if (event->cell >= lowerer->cell_count)
        return;
    const Cell site = frames_site_cell(probe->function, probe->node, true);
    GccValue sum = placeholder_value(event->statement), shift = gcc_word(CELL_KIND_BITS);
    if (!layout_is_wide(probe->function)) {
        set_cell(lowerer, event->cell,
                 gcc_compute(gcc_compute(sum, '<', shift), '+', gcc_word(site + (probe->offset << CELL_KIND_BITS))));
        return;
    }
    GccValue path = gcc_compute(sum, '+', gcc_word(probe->offset));
    set_cell(
        lowerer, event->cell,
        gcc_compute(gcc_compute(gcc_compute(path, '>', gcc_word(CELL_PAYLOAD_BITS)), '<', shift), '+', gcc_word(site)));
    set_cell(lowerer, event->cell + 1, gcc_compute(gcc_compute(path, '<', shift), '+', gcc_word(CELL_SUM)));
}

/* As bucket_of. */
static void count_in_bucket(const GimpleLowerer *lowerer, const Function *function, GccValue path)
{
    const Layout *layout = &function->layout;
    const bool is_wide = layout_is_wide(function);
    GccValue hash = gcc_compute(path, '*', gcc_word(is_wide ? WIDE_MULTIPLIER : (uint64_t)NARROW_MULTIPLIER << 32));
    GccValue index = gcc_compute(hash, '>', gcc_word(64 - layout->bucket_bits));
    GccValue bucket = gcc_compute(lowerer->counters, '+', gcc_compute(index, '*', gcc_word(sizeof(Bucket))));
    gcc_begin_if(gcc_compute(ASSEMBLE(load_at, bucket, gcc_word(layout->counter_offset)), '^', path), RARELY);
    const GccValue arguments[] = {gcc_address_of(gcc_symbol(lowerer->unit->symbol)), gcc_word(layout->counter_offset),
                                  path, gcc_word(layout->bucket_bits), gcc_word(is_wide)};
    gcc_call("footpath2_count_miss", arguments, G_N_ELEMENTS(arguments));
    gcc_else();
    ASSEMBLE(increment_at, bucket, gcc_word(layout->counter_offset + offsetof(Bucket, count)));
    gcc_end_if();
}

static void count(const GimpleLowerer *lowerer, const FrameEvent *event)
{
    const Probe *probe = event->probe;
    GccValue sum = placeholder_value(event->statement);
    uint64_t known = 0;
    const bool is_known = gcc_is_word(sum, &known);
    GccValue offset = gcc_word(probe->function->layout.counter_offset + (probe->offset + known) * sizeof(uint64_t));
    if (probe->function->layout.bucket_bits)
        count_in_bucket(lowerer, probe->function, gcc_compute(sum, '+', gcc_word(probe->offset)));
    else if (probe->repeats)
        ASSEMBLE(add_at, lowerer->counters, offset, gcc_word(probe->repeats + 1));
    else if (is_known)
        ASSEMBLE(increment_at, lowerer->counters, offset);
    else
        ASSEMBLE(increment_indexed, lowerer->counters, offset, sum);
}

/* Returns whether what follows must end an if. */
static bool begin_if_pushed(const GimpleLowerer *lowerer, FrameFacts facts)
{
    if (!facts.is_pushed)
        gcc_begin_if(lowerer->top, EVENLY);
    return !facts.is_pushed;
}

/* The cell is emptied first, so that the path is never both counted and in progress. */
static void leave(const GimpleLowerer *lowerer, const FrameEvent *event)
{
    const bool may_hold = event->cell < lowerer->cell_count && event->before.may_hold & cell_set_of(event->cell);
    const bool pops = !event->cell && event->before.may_be_pushed;
    if (may_hold || pops) {
        const bool is_in_if = begin_if_pushed(lowerer, event->before);
        store_field(lowerer, FRAME_HEADER_CELLS + event->cell, gcc_word(0));
        if (pops)
            pop(lowerer);
        if (is_in_if)
            gcc_end_if();
    }
    if (pops)
        gcc_assign(lowerer->top, gcc_word(0));
    for (unsigned i = 0; i < probe_width(event->probe); i++)
        set_cell(lowerer, event->cell + i, gcc_word(0));
    count(lowerer, event);
}

static void regain(const GimpleLowerer *lowerer, const FrameEvent *event)
{
    set_place(lowerer, event, 0);
    if (!event->before.may_be_pushed)
        return;
    const bool is_in_if = begin_if_pushed(lowerer, event->before), pops = !event->cell && !probe_width(event->probe);
    gcc_call("footpath2_regain", (GccValue[]){lowerer->top, gcc_word(lowerer->bytes), gcc_word(event->cell)}, 3);
    if (pops)
        pop(lowerer);
    if (is_in_if)
        gcc_end_if();
    if (pops)
        gcc_assign(lowerer->top, gcc_word(0));
}

static void look_up_counters(const GimpleLowerer *lowerer)
{
    GccValue unit = gcc_symbol(lowerer->unit->symbol);
    const bool is_in_memory = strchr(gcc_target->find_counters.constraints, '*');
    gcc_assign(lowerer->counters, ASSEMBLE(find_counters, is_in_memory ? unit : gcc_constant_address(unit)));
}

static void lower_probe(const GimpleLowerer *lowerer, const FrameEvent *event)
{
    const ProbeKind kind = event->probe->kind;
    if (event->needs_counters)
        look_up_counters(lowerer);
    if (kind == PROBE_ENTER || kind == PROBE_PLACE || kind == PROBE_TURN)
        set_place(lowerer, event, event->probe->node);
    else if (kind == PROBE_SITE || kind == PROBE_SHOWN)
        set_site(lowerer, event);
    if (frame_event_shows(event)) {
        FrameFacts facts = event->before;
        facts.shown &= cell_set_of(event->cell) - 1;
        show(lowerer, facts, event->cell + probe_width(event->probe));
    }
    if (kind == PROBE_REGAIN)
        regain(lowerer, event);
    else if (kind == PROBE_LEAVE)
        leave(lowerer, event);
    else if (kind >= PROBE_COUNT)
        count(lowerer, event);
}

/*
 * A program may rely on GCC to make jumps of calls, which a count after them would prevent. So once the stack is deep,
 * the count comes first. Without frames nothing tells, and nothing is lost by doing it always.
 */
static void keep_tail_calls(const GccFunctionFacts *facts)
{
    g_autoptr(GPtrArray) calls = statements_of_kind(STATEMENT_CALL);
    for (guint i = 0; i < calls->len; i++) {
        const GccCallee callee = gcc_callee_of(calls->pdata[i]);
        if (callee.keeps_to_itself || callee.returns_twice || g_str_has_prefix(callee.symbol, "footpath2_") ||
            (facts->has_stack_variables && !callee.must_be_tail) || !gcc_is_tail_call(calls->pdata[i]))
            continue;
        gcc_before(calls->pdata[i]);
        const bool is_always = callee.must_be_tail || !options_build(BUILDS_FRAMES);
        gcc_begin_if(is_always ? gcc_word(true) : ASSEMBLE(load_field, gcc_word(offsetof(ProbeThread, is_deep))),
                     is_always ? 100 : RARELY);
        gcc_build_tail_call(calls->pdata[i]);
        gcc_end_if();
    }
}

void lower_function(const LoweredUnit *unit)
{
    g_autoptr(GPtrArray) placeholders = statements_of_kind(STATEMENT_PLACEHOLDER);
    if (!placeholders->len)
        return;
    const GccFunctionFacts facts = gcc_function_facts();
    if (gcc_is_optimizing() && options_use(TECHNIQUE_SHARED_COUNTS))
        merge_repeated_counts();
    keep_tail_calls(&facts);
    const FramePlan plan = frame_plan_of(unit->stays);
    g_autoptr(GArray) events = plan.events;
    g_autoptr(GPtrArray) early_lookups = plan.early_lookups;
    machine_plan_begin(&plan);
    g_free(plan.at_starts);
    if (FRAME_HEADER_CELLS + plan.cell_count > MAX_FRAME_CELLS - LEAF_CELLS)
        gcc_fail("too many functions are inlined in each other");
    g_autofree GccValue *cells = g_new(GccValue, plan.cell_count);
    g_autofree bool *may_be_wide = g_new0(bool, plan.cell_count + 1);
    const bool may_handle_signals = facts.has_handlers_type && (facts.has_address_taken || !facts.is_local);
    const GimpleLowerer lowerer = {unit,
                                   gcc_variable("counters"),
                                   gcc_variable("top"),
                                   cells,
                                   plan.cell_count,
                                   may_be_wide,
                                   (FRAME_HEADER_CELLS + plan.cell_count) * sizeof(Cell),
                                   may_handle_signals ? LEAF_CELLS * sizeof(Cell) : 0};
    gcc_at_entry();
    gcc_assign(lowerer.top, gcc_word(0));
    for (unsigned cell = 0; cell < plan.cell_count; cell++)
        gcc_assign(cells[cell] = gcc_variable("cell"), gcc_word(0));
    for (guint i = 0; i < early_lookups->len; i++) {
        gcc_at_end(early_lookups->pdata[i]);
        look_up_counters(&lowerer);
    }
    const FrameEvent *first = (const FrameEvent *)events->data, *end = first + events->len;
    for (const FrameEvent *event = first; event < end; event++)
        may_be_wide[MIN(event->cell, plan.cell_count)] |=
            event->probe && event->probe->kind == PROBE_ENTER && probe_width(event->probe) > 1;
    for (const FrameEvent *event = first; event < end; event++) {
        if (!event->probe && !frame_event_shows(event))
            continue;
        gcc_before(event->statement);
        if (event->probe)
            lower_probe(&lowerer, event);
        else
            show(&lowerer, event->before, event->before.depth);
    }
    for (const FrameEvent *event = first; event < end; event++)
        if (gcc_kind_of(event->statement) == STATEMENT_PLACEHOLDER)
            gcc_remove(event->statement);
    gcc_finish_function();
}
