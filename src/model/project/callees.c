#include "model/project/callees.h"

#include "base/cxx_names.h"
#include "base/intern.h"
#include "model/map/call_table.h"

struct Callees {
    const Project *project;
    CallTable *table;
    GHashTable *by_key;
    GHashTable *by_name;   /* By the name that its symbol has. A constructor has several symbols, and one such name. */
    GHashTable *by_source; /* By a Function with its symbol and file. */
    GHashTable *names;     /* By symbol. */
};

const char *callees_name(Callees *callees, const char *symbol)
{
    if (!g_hash_table_contains(callees->names, symbol))
        g_hash_table_insert(callees->names, (void *)symbol, (void *)symbol_name(symbol, true));
    return g_hash_table_lookup(callees->names, symbol);
}

static void add_units(const Callees *callees)
{
    g_autoptr(GPtrArray) units = values_by_id(callees->project->profile->units);
    g_autoptr(GHashTable) current = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < callees->project->functions->len; i++)
        g_hash_table_add(current, (void *)((const FunctionProfile *)callees->project->functions->pdata[i])->unit);
    /* The last to define a symbol wins. */
    for (int is_current = 0; is_current < 2; is_current++)
        for (guint i = 0; i < units->len; i++)
            if (!unit_is_outline(units->pdata[i]) && g_hash_table_contains(current, units->pdata[i]) == is_current)
                call_table_add(callees->table, units->pdata[i]);
}

Callees *callees_new(const Project *project)
{
    Callees *callees = g_new(Callees, 1);
    *callees = (Callees){project,
                         call_table_new(),
                         g_hash_table_new(g_int64_hash, g_int64_equal),
                         g_hash_table_new(NULL, NULL),
                         g_hash_table_new(function_hash_name, functions_share_name),
                         g_hash_table_new(NULL, NULL)};
    add_units(callees);
    for (guint i = 0; i < project->functions->len; i++) {
        FunctionProfile *profiled = project->functions->pdata[i];
        g_hash_table_insert(callees->by_key, (void *)&profiled->function->key, profiled);
        if (!profiled_has_run(profiled))
            continue;
        g_hash_table_insert(callees->by_name, (void *)callees_name(callees, profiled->function->symbol), profiled);
        g_hash_table_insert(callees->by_source, (void *)profiled->function, profiled);
    }
    return callees;
}

void callees_free(Callees *callees)
{
    call_table_free(callees->table);
    g_hash_table_unref(callees->by_key);
    g_hash_table_unref(callees->by_name);
    g_hash_table_unref(callees->by_source);
    g_hash_table_unref(callees->names);
    g_free(callees);
}

const FunctionProfile *callees_by_key(const Callees *callees, uint64_t key)
{
    return g_hash_table_lookup(callees->by_key, &key);
}

const FunctionProfile *callees_successor(const Callees *callees, uint64_t key)
{
    const Function *old = call_table_function(callees->table, key);
    return old ? g_hash_table_lookup(callees->by_source, old) : NULL;
}

const FunctionProfile *callees_by_symbol(Callees *callees, const char *symbol)
{
    const char *whole = strchr(symbol, '.') ? intern_taken(g_strndup(symbol, strcspn(symbol, "."))) : symbol;
    return g_hash_table_lookup(callees->by_name, callees_name(callees, whole));
}

const FunctionProfile *callees_at(Callees *callees, const FunctionProfile *caller, NodeId node)
{
    const Step *step = &caller->function->steps[node];
    if (step->kind != STEP_CALL || !*step->callee || !call_table_function(callees->table, caller->function->key))
        return NULL;
    const Function *called = call_table_callee(callees->table, caller->function, node);
    const FunctionProfile *found = called ? callees_by_key(callees, called->key) : NULL;
    if (called)
        return found ? found : callees_successor(callees, called->key);
    /* A C function of that name in some other file is not the one. */
    return g_str_has_prefix(step->callee, "_Z") ? callees_by_symbol(callees, step->callee) : NULL;
}

const FunctionProfile *callees_counted(const Callees *callees, const FunctionProfile *caller, uint64_t id)
{
    const GPtrArray *functions = caller->unit->functions;
    for (guint i = 0; i < functions->len; i++)
        if (callee_id(((const Function *)functions->pdata[i])->symbol) == id)
            return callees_by_key(callees, ((const Function *)functions->pdata[i])->key);
    return NULL;
}
