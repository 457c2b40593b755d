#include "analysis/branches/tally.h"

enum { LONGEST_RUN = 64 };

BranchTally *branch_tally_new(const CodeModules *modules)
{
    BranchTally *tally = g_new(BranchTally, 1);
    *tally = (BranchTally){leg_table_of(modules), run_tree_new(), g_ptr_array_new()};
    return tally;
}

void branch_tally_free(BranchTally *tally)
{
    leg_table_clear(&tally->legs);
    run_tree_clear(&tally->runs);
    g_ptr_array_unref(tally->scratch);
    g_free(tally);
}

static void count_leg(void *context, LegRecord record, uint64_t times)
{
    leg_table_find(&((BranchTally *)context)->legs, record)->times += times;
}

static void count_stack(void *context, const BranchStack *stack)
{
    BranchTally *tally = context;
    g_ptr_array_set_size(tally->scratch, (gint)stack->count);
    for (uint32_t i = 0; i < stack->count; i++) {
        Leg *leg = tally->scratch->pdata[i] = leg_table_find(&tally->legs, stack_leg(stack, i));
        leg->times += i >= stack->known && stack->kind != STACK_GLIMPSE;
    }
    run_tree_add(&tally->runs, stack, (const Leg *const *)tally->scratch->pdata);
}

RecordSink branch_tally_sink(BranchTally *tally)
{
    return (RecordSink){.context = tally, .stack = count_stack, .leg = count_leg, .history = LONGEST_RUN};
}

uint64_t branch_tally_rejected(const BranchTally *tally)
{
    uint64_t rejected = 0;
    for (guint i = 0; i < tally->legs.legs->len; i++) {
        const Leg *leg = tally->legs.legs->pdata[i];
        rejected += leg->is_rejected && leg->module->is_kept ? leg->times : 0;
    }
    return rejected;
}
