#include "model/map/trace_plan.h"

const char *const logging_names[LOGGING_COUNT] = {"edges", "paths"};

TracePlan *trace_plan_new(Logging logging)
{
    const TracePlan plan = {logging,

                            0,
                            g_array_new(false, false, sizeof(TracedCall)),
                            g_array_new(false, false, sizeof(uint8_t)),
                            g_array_new(false, false, sizeof(TurnPattern)),
                            g_ptr_array_new()};
    return g_memdup2(&plan, sizeof plan);
}

void trace_plan_free(TracePlan *plan)
{
    g_array_unref(plan->calls);
    g_array_unref(plan->tokens);
    g_array_unref(plan->patterns);
    g_ptr_array_unref(plan->cleanup_names);
    g_free(plan);
}

unsigned turn_pattern_width(const TurnPattern *pattern)
{
    const size_t count = strnlen((const char *)pattern->tokens, MOST_TOKENS_IN_TURN);
    return pattern->optional ? (unsigned)__builtin_popcount(pattern->optional) : count ? g_bit_storage(count - 1) : 0;
}
