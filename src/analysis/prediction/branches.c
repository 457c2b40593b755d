#include "analysis/prediction/branches.h"

/* One more than the address, or 0. All copies of a function share it. */
static uint64_t *slot_of(Branches *branches, Branch branch)
{
    const uint64_t index = (uint64_t)(branch.decision - branch.function->decisions);
    return pair_table_at(&branches->addresses, (index + 1) << 32 | branch.function->at.line, branch.function->key);
}

static uint32_t place(Branches *branches, Branch branch)
{
    uint64_t *slot = slot_of(branches, branch);
    if (!*slot)
        *slot = g_array_append_val(branches->by_address, branch)->len;
    return (uint32_t)*slot - 1;
}

static int compare_branches(const void *left, const void *right)
{
    const Branch *first = left, *second = right;
    int order = first->function == second->function ? 0 : function_compare(first->function, second->function);
    order = order ? order : COMPARE(first->decision->at.line, second->decision->at.line);
    order = order ? order : COMPARE(first->decision->at.column, second->decision->at.column);
    return order
               ? order
               : COMPARE(first->decision - first->function->decisions, second->decision - second->function->decisions);
}

static void gather(void *id G_GNUC_UNUSED, void *value, void *all)
{
    const Unit *unit = value;
    for (guint i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        for (uint32_t j = 0; j < function->decision_count; j++)
            g_array_append_vals(all, &(Branch){function, &function->decisions[j]}, 1);
    }
}

Branches branches_of(const Profile *profile)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Branch));
    g_hash_table_foreach(profile->units, gather, all);
    g_array_sort(all, compare_branches);
    Branches branches = {.by_address = g_array_new(false, false, sizeof(Branch))};
    for (guint i = 0; i < all->len; i++)
        place(&branches, g_array_index(all, Branch, i));
    return branches;
}

void branches_clear(Branches *branches)
{
    g_array_unref(branches->by_address);
    pair_table_clear(&branches->addresses);
}

static Branch branch_of(const Event *event)
{
    return (Branch){event->function, event_choice(event).decision};
}

BranchOutcome way_of(const Event *event)
{
    if (event->kind != EVENT_DECISION || event->function->steps[event->node].kind != STEP_DECISION)
        return WAY_NONE;
    const Decision *decision = branch_of(event).decision;
    if (decision->outcome_count != 2 || !g_str_equal(decision->outcomes[0].value, "true") ||
        !g_str_equal(decision->outcomes[1].value, "false"))
        return WAY_TARGET;
    return function_outcome(event->function, event->edge) ? WAY_FALSE : WAY_TRUE;
}

uint32_t branches_address(Branches *branches, const Event *event)
{
    return place(branches, branch_of(event));
}
