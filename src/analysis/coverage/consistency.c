#include "analysis/coverage/consistency.h"

static uint32_t first_constraint(const Function *function, EdgeId edge)
{
    uint32_t low = 0, high = function->constraint_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (function->constraints[middle].edge < edge)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* If ranges on a circle overlap, the start of one of them is in all. */
static bool ranges_overlap(const ValueRange *ranges, guint count)
{
    for (guint i = 0; i < count; i++) {
        guint holding = 0;
        while (holding < count && value_range_has(ranges[holding], ranges[i].low))
            holding++;
        if (holding == count)
            return true;
    }
    return false;
}

static bool can_hold(const Assumptions *assumptions, const Assumption *wanted, bool trusts_all)
{
    ValueRange ranges[MOST_ASSUMPTIONS + 1] = {wanted->range};
    guint count = 1;
    for (const Assumption *known = assumptions->known; known < assumptions->known + assumptions->count; known++)
        if (known->subject == wanted->subject && !known->source && (trusts_all || !known->may_have_changed))
            ranges[count++] = known->range;
    return ranges_overlap(ranges, count);
}

/* Fills `all` with what a range says of its subject, and of those that this was set from. Returns how many those are.
 */
static guint implications_of(const Assumptions *assumptions, const Constraint *range,
                             Assumption all[MOST_ASSUMPTIONS + 1])
{
    guint count = 1;
    all[0] = (Assumption){.subject = range->subject, .inputs = range->inputs, .range = range->range};
    for (guint i = assumptions->count; i--;) {
        const Constraint *source = assumptions->known[i].source;
        if (!source || assumptions->known[i].subject != all[count - 1].subject)
            continue;
        ValueRange values = all[count - 1].range;
        if (source->kind == CONSTRAINT_FLAG && value_range_has(values, 0) == value_range_has(values, 1))
            break;
        if (source->kind == CONSTRAINT_FLAG)
            values = value_range_has(values, 1) ? source->range : value_range_complement(source->range);
        all[count++] = (Assumption){.subject = source->subject, .inputs = source->inputs, .range = values};
    }
    return count;
}

static Consistency range_consistency(const Assumptions *assumptions, const Constraint *range)
{
    Assumption implied[MOST_ASSUMPTIONS + 1];
    Consistency worst = CONSISTENT;
    for (guint i = implications_of(assumptions, range, implied); i-- && worst != CONTRADICTORY;)
        if (!can_hold(assumptions, &implied[i], true))
            worst = can_hold(assumptions, &implied[i], false) ? DOUBTFUL : CONTRADICTORY;
    return worst;
}

Consistency assumptions_allow(const Assumptions *assumptions, EdgeId edge)
{
    const Function *function = assumptions->function;
    Consistency worst = CONSISTENT;
    for (uint32_t i = first_constraint(function, edge); i < function->constraint_count; i++) {
        const Constraint *constraint = &function->constraints[i];
        if (constraint->edge == edge && constraint->kind == CONSTRAINT_NEVER)
            return CONTRADICTORY;
        if (constraint->edge != edge || constraint->kind != CONSTRAINT_RANGE)
            break;
        const Consistency own = range_consistency(assumptions, constraint);
        worst = MAX(worst, own);
    }
    return worst;
}

static void assume(Assumptions *assumptions, Assumption assumption)
{
    if (assumptions->count == MOST_ASSUMPTIONS)
        memmove(assumptions->known, assumptions->known + 1, --assumptions->count * sizeof *assumptions->known);
    assumptions->known[assumptions->count++] = assumption;
}

/* So small a sum fits in any type. */
static bool is_small(uint64_t value)
{
    enum { MOST = 63 };
    return value + MOST <= 2 * (uint64_t)MOST;
}

static void follow_write(Assumptions *assumptions, const Constraint *write)
{
    Assumption stepped = {0};
    guint kept = 0;
    for (guint i = 0; i < assumptions->count; i++) {
        Assumption known = assumptions->known[i];
        const uint32_t changed = known.inputs & write->inputs;
        if (known.subject == write->subject && !known.source && known.range.low == known.range.high &&
            is_small(known.range.low))
            stepped = known;
        known.may_have_changed |= changed != 0;
        if (known.subject != write->subject && !(changed & ~(uint32_t)(known.source ? 0 : INPUT_MEMORY)))
            assumptions->known[kept++] = known;
    }
    assumptions->count = kept;
    stepped.range.low = stepped.range.high += write->range.low;
    if (write->kind == CONSTRAINT_STEP && stepped.subject && is_small(write->range.low))
        assume(assumptions, stepped);
}

static void follow_range(Assumptions *assumptions, const Constraint *range)
{
    Assumption implied[MOST_ASSUMPTIONS + 1];
    for (guint i = implications_of(assumptions, range, implied); i--;)
        assume(assumptions, implied[i]);
}

void assumptions_follow(Assumptions *assumptions, EdgeId edge)
{
    const Function *function = assumptions->function;
    const Constraint *write = NULL;
    for (uint32_t i = first_constraint(function, edge);
         i < function->constraint_count && function->constraints[i].edge == edge; i++) {
        const Constraint *constraint = &function->constraints[i];
        if (constraint->kind == CONSTRAINT_RANGE)
            follow_range(assumptions, constraint);
        else if (constraint_kills(constraint))
            follow_write(assumptions, write = constraint);
        else if (constraint->kind != CONSTRAINT_NEVER && write)
            assume(assumptions, (Assumption){.source = constraint,
                                             .subject = write->subject,
                                             .inputs = write->inputs | constraint->inputs});
    }
}

/* A set of the first ranges that a function has on local variables. */
typedef uint64_t RangeSet;

struct Invariants {
    const Function *function;
    const Constraint *ranges[sizeof(RangeSet) * CHAR_BIT];
    guint count;
    RangeSet *holding; /* By node; null if there is no loop, or no range. */
};

static RangeSet after_constraint(const Invariants *invariants, RangeSet holding, const Constraint *constraint)
{
    for (guint i = 0; i < invariants->count; i++) {
        if (constraint_kills(constraint) && invariants->ranges[i]->inputs & constraint->inputs)
            holding &= ~(UINT64_C(1) << i);
        holding |= (RangeSet)(invariants->ranges[i] == constraint) << i;
    }
    return holding;
}

/* Edges are in topological order. Returns whether less now holds at the start of some loop. */
static bool propagate(const Invariants *invariants)
{
    const Function *function = invariants->function;
    RangeSet *holding = invariants->holding;
    uint32_t next = 0;
    for (EdgeId edge = 0; edge < function->graph->edge_count; edge++) {
        RangeSet after = holding[function->graph->edges[edge].from];
        for (; next < function->constraint_count && function->constraints[next].edge == edge; next++)
            after = after_constraint(invariants, after, &function->constraints[next]);
        holding[function->graph->edges[edge].to] &= after;
    }
    bool has_changed = false;
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        if (function->steps[node].kind != STEP_LOOP_END)
            continue;
        has_changed |= (holding[function->steps[node].next] & ~holding[node]) != 0;
        holding[function->steps[node].next] &= holding[node];
    }
    return has_changed;
}

Invariants *invariants_new(const Function *function)
{
    Invariants *invariants = g_new0(Invariants, 1);
    invariants->function = function;
    for (uint32_t i = 0; i < function->constraint_count && invariants->count < G_N_ELEMENTS(invariants->ranges); i++) {
        const Constraint *constraint = &function->constraints[i];
        if (constraint->kind == CONSTRAINT_RANGE && constraint->inputs && !(constraint->inputs & INPUT_MEMORY))
            invariants->ranges[invariants->count++] = constraint;
    }
    if (!invariants->count || function->numbering->sources->len == 1)
        return invariants;
    invariants->holding = g_new(RangeSet, function->graph->node_count);
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        const StepKind kind = function->steps[node].kind;
        invariants->holding[node] = step_is_start(kind) && kind != STEP_LOOP_START ? 0 : ~(RangeSet)0;
    }
    while (propagate(invariants))
        continue;
    return invariants;
}

void invariants_free(Invariants *invariants)
{
    g_free(invariants->holding);
    g_free(invariants);
}

Assumptions assumptions_at(const Invariants *invariants, NodeId start)
{
    Assumptions assumptions = {.function = invariants->function};
    for (guint i = 0; invariants->holding && i < invariants->count; i++)
        if (invariants->holding[start] >> i & 1)
            follow_range(&assumptions, invariants->ranges[i]);
    return assumptions;
}

Consistency path_consistency(const Invariants *invariants, const Path *path)
{
    Assumptions assumptions = assumptions_at(invariants, path->first);
    Consistency worst = CONSISTENT;
    for (guint i = 0; path->function->constraint_count && i < path->edges->len && worst != CONTRADICTORY; i++) {
        const Consistency next = assumptions_allow(&assumptions, g_array_index(path->edges, EdgeId, i));
        worst = MAX(worst, next);
        assumptions_follow(&assumptions, g_array_index(path->edges, EdgeId, i));
    }
    return worst;
}
