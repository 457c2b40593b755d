#include "analysis/branches/range_counter.h"

enum { LONGEST_RUN = 64 };

RangeCounter *range_counter_new(const CodeModules *modules)
{
    RangeCounter *counter = g_new(RangeCounter, 1);
    *counter = (RangeCounter){range_table_of(modules), run_tree_new(), g_ptr_array_new()};
    return counter;
}

void range_counter_free(RangeCounter *counter)
{
    range_table_clear(&counter->ranges);
    run_tree_clear(&counter->runs);
    g_ptr_array_unref(counter->scratch);
    g_free(counter);
}

static void count_range(void *context, RangeRecord record, uint64_t times)
{
    range_table_find(&((RangeCounter *)context)->ranges, record)->times += times;
}

static void count_stack(void *context, const BranchStack *stack)
{
    RangeCounter *counter = context;
    g_ptr_array_set_size(counter->scratch, (gint)stack->count);
    for (uint32_t i = 0; i < stack->count; i++) {
        FallThroughRange *range = counter->scratch->pdata[i] =
            range_table_find(&counter->ranges, stack_range(stack, i));
        range->times += i >= stack->known && stack->kind != STACK_BURST;
    }
    run_tree_add(&counter->runs, stack, (const FallThroughRange *const *)counter->scratch->pdata);
}

RecordSink range_counter_sink(RangeCounter *counter)
{
    return (RecordSink){.context = counter, .stack = count_stack, .range = count_range, .history = LONGEST_RUN};
}

uint64_t range_counter_rejected(const RangeCounter *counter)
{
    uint64_t rejected = 0;
    for (guint i = 0; i < counter->ranges.ranges->len; i++) {
        const FallThroughRange *range = counter->ranges.ranges->pdata[i];
        rejected += range->is_rejected && range->module->is_kept ? range->times : 0;
    }
    return rejected;
}
