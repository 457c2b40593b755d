#include "analysis/speculation/forecast.h"

#include "analysis/speculation/site_facts.h"

typedef enum { LENGTH_UNSEEN, LENGTH_LONG, LENGTH_SHORT } Length;

enum { DEEPEST = 1000 };

/* A function is taken to be long while it is being looked at, so one that reaches itself is. */
static bool may_run_long(const CallTable *calls, GHashTable *lengths, const Function *function, unsigned depth)
{
    const Length known = GPOINTER_TO_UINT(g_hash_table_lookup(lengths, function));
    if (known || depth == DEEPEST)
        return known != LENGTH_SHORT;
    g_hash_table_insert(lengths, (void *)function, GUINT_TO_POINTER(LENGTH_LONG));
    bool is_long = function->patterns >> PATTERN_LOOPING & 1;
    for (NodeId node = 0; !is_long && node < function->graph->node_count; node++) {
        const Function *callee = call_table_callee(calls, function, node);
        is_long = callee && may_run_long(calls, lengths, callee, depth + 1);
    }
    g_hash_table_insert(lengths, (void *)function, GUINT_TO_POINTER(is_long ? LENGTH_LONG : LENGTH_SHORT));
    return is_long;
}

static int most_promising_first(const void *left, const void *right)
{
    const Prediction first = ((const Forecast *)left)->prediction, second = ((const Forecast *)right)->prediction;
    return first.fate != second.fate
               ? COMPARE(first.fate, second.fate)
               : COMPARE(second.rule ? second.rule->accuracy : 0, first.rule ? first.rule->accuracy : 0);
}

GArray *forecasts_of(const Project *project, const GPtrArray *callers, const Rules *rules)
{
    g_autoptr(CallTable) calls = call_table_new();
    g_autoptr(GHashTable) lengths = g_hash_table_new(NULL, NULL), units = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < project->functions->len; i++)
        if (g_hash_table_add(units, (void *)((const FunctionProfile *)project->functions->pdata[i])->unit))
            call_table_add(calls, ((const FunctionProfile *)project->functions->pdata[i])->unit);
    g_autoptr(SiteReader) reader = site_reader_new(calls);
    GArray *forecasts = g_array_new(false, false, sizeof(Forecast));
    for (guint i = 0; i < callers->len; i++) {
        const Function *caller = ((const FunctionProfile *)callers->pdata[i])->function;
        for (NodeId node = 0; node < caller->graph->node_count; node++) {
            const Function *callee = caller->steps[node].site == node ? call_table_callee(calls, caller, node) : NULL;
            if (!callee || !may_run_long(calls, lengths, callee, 0))
                continue;
            const Forecast forecast = {caller, callee, caller->steps[node].at,
                                       rules_predict(rules, site_features(reader, caller, node, callee))};
            g_array_append_val(forecasts, forecast);
        }
    }
    g_array_sort(forecasts, most_promising_first);
    return forecasts;
}
