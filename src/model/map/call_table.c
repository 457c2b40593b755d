#include "model/map/call_table.h"

struct CallTable {
    GHashTable *by_key;  /* Function by a pointer to its key. */
    GHashTable *globals; /* Function by interned symbol. */
    GHashTable *units;   /* By Unit: a table like `globals`, of all that it defines. */
    GHashTable *scopes;  /* By a pointer to a function's key: its unit's table. */
};

CallTable *call_table_new(void)
{
    CallTable *table = g_new(CallTable, 1);
    *table = (CallTable){g_hash_table_new(g_int64_hash, g_int64_equal), g_hash_table_new(NULL, NULL),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
                         g_hash_table_new(g_int64_hash, g_int64_equal)};
    return table;
}

void call_table_free(CallTable *table)
{
    g_hash_table_unref(table->by_key);
    g_hash_table_unref(table->globals);
    g_hash_table_unref(table->units);
    g_hash_table_unref(table->scopes);
    g_free(table);
}

void call_table_add(CallTable *table, const Unit *unit)
{
    if (g_hash_table_contains(table->units, unit))
        return;
    GHashTable *own = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(table->units, (void *)unit, own);
    for (guint i = 0; i < unit->functions->len; i++) {
        Function *function = unit->functions->pdata[i];
        if (!g_hash_table_contains(table->by_key, &function->key))
            g_hash_table_insert(table->by_key, &function->key, function);
        void *same = g_hash_table_lookup(table->by_key, &function->key);
        g_hash_table_insert(table->scopes, &function->key, own);
        g_hash_table_insert(own, (void *)function->symbol, same);
        if (!function->is_local)
            g_hash_table_insert(table->globals, (void *)function->symbol, same);
    }
}

const Function *call_table_function(const CallTable *table, uint64_t key)
{
    return g_hash_table_lookup(table->by_key, &key);
}

const Function *call_table_callee(const CallTable *table, const Function *caller, NodeId node)
{
    const Step *step = &caller->steps[node];
    if (step->kind != STEP_CALL)
        return NULL;
    const Function *near = g_hash_table_lookup(g_hash_table_lookup(table->scopes, &caller->key), step->callee);
    return near ? near : g_hash_table_lookup(table->globals, step->callee);
}

GPtrArray *call_table_callees(const CallTable *table, const Function *caller, const GArray *edges)
{
    GPtrArray *callees = g_ptr_array_new();
    for (guint i = 0; i < edges->len; i++) {
        const Function *callee =
            call_table_callee(table, caller, caller->graph->edges[g_array_index(edges, EdgeId, i)].from);
        if (callee)
            g_ptr_array_add(callees, (void *)callee);
    }
    return callees;
}
