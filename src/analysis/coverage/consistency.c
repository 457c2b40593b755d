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

static bool can_hold(const Assumptions *assumptions, const Constraint *wanted, bool trusts_all)
{
    ValueRange ranges[MOST_ASSUMPTIONS + 1] = {wanted->range};
    guint count = 1;
    for (guint i = 0; i < assumptions->count; i++)
        if (assumptions->known[i].constraint->subject == wanted->subject &&
            (trusts_all || !assumptions->known[i].may_have_changed))
            ranges[count++] = assumptions->known[i].constraint->range;
    return ranges_overlap(ranges, count);
}

Consistency assumptions_allow(const Assumptions *assumptions, EdgeId edge)
{
    const Function *function = assumptions->function;
    Consistency worst = CONSISTENT;
    for (uint32_t i = first_constraint(function, edge); i < function->constraint_count; i++) {
        const Constraint *constraint = &function->constraints[i];
        if (constraint->edge != edge || constraint->kind != CONSTRAINT_RANGE)
            break;
        if (!can_hold(assumptions, constraint, false))
            return CONTRADICTORY;
        worst = can_hold(assumptions, constraint, true) ? worst : DOUBTFUL;
    }
    return worst;
}

static void forget(Assumptions *assumptions, const Constraint *kill)
{
    guint kept = 0;
    for (guint i = 0; i < assumptions->count; i++) {
        const Constraint *known = assumptions->known[i].constraint;
        const uint32_t changed = known->inputs & kill->inputs;
        assumptions->known[i].may_have_changed |= changed != 0;
        if (known->subject != kill->subject && !(changed & ~(uint32_t)INPUT_MEMORY))
            assumptions->known[kept++] = assumptions->known[i];
    }
    assumptions->count = kept;
}

static void assume(Assumptions *assumptions, const Constraint *constraint)
{
    if (assumptions->count == MOST_ASSUMPTIONS)
        memmove(assumptions->known, assumptions->known + 1, --assumptions->count * sizeof *assumptions->known);
    assumptions->known[assumptions->count].constraint = constraint;
    assumptions->known[assumptions->count++].may_have_changed = false;
}

void assumptions_follow(Assumptions *assumptions, EdgeId edge)
{
    const Function *function = assumptions->function;
    for (uint32_t i = first_constraint(function, edge);
         i < function->constraint_count && function->constraints[i].edge == edge; i++)
        (function->constraints[i].kind == CONSTRAINT_KILL ? forget : assume)(assumptions, &function->constraints[i]);
}

Consistency path_consistency(const Path *path)
{
    Assumptions assumptions = {.function = path->function};
    Consistency worst = CONSISTENT;
    for (guint i = 0; path->function->constraint_count && i < path->edges->len && worst != CONTRADICTORY; i++) {
        const Consistency next = assumptions_allow(&assumptions, g_array_index(path->edges, EdgeId, i));
        worst = MAX(worst, next);
        assumptions_follow(&assumptions, g_array_index(path->edges, EdgeId, i));
    }
    return worst;
}
