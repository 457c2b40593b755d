#include "model/project/outlines.h"

#include "model/project/newest.h"

/* An array of FunctionProfiles by the Function of any of them. */
static GHashTable *group_by_definition(const GPtrArray *functions)
{
    GHashTable *groups = g_hash_table_new_full(function_hash_definition, functions_share_definition, NULL,
                                               (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < functions->len; i++) {
        void *function = (void *)((const FunctionProfile *)functions->pdata[i])->function;
        if (!g_hash_table_contains(groups, function))
            g_hash_table_insert(groups, function, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(groups, function), functions->pdata[i]);
    }
    return groups;
}

/* The set of the Positions of statements, which is all that a member's initialiser leaves in what compiles it. */
static GHashTable *find_statements(const GPtrArray *functions)
{
    GHashTable *statements = g_hash_table_new(position_hash, positions_are_equal);
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = ((const FunctionProfile *)functions->pdata[i])->function;
        for (NodeId node = 0; node < function->graph->node_count; node++)
            if (function->steps[node].kind == STEP_STATEMENT)
                g_hash_table_add(statements, &function->steps[node].at);
    }
    return statements;
}

/* A decision goes with its statement: one that is missing from compiled code was a constant there. */
static GArray *find_uncompiled(const Function *outline, GHashTable *statements)
{
    const Graph *graph = outline->graph;
    g_autofree bool *follows_compiled = g_new0(bool, graph->node_count);
    GArray *steps = g_array_new(false, false, sizeof(UncompiledStep));
    for (NodeId node = 0; node < graph->node_count; node++) {
        const Step *step = &outline->steps[node];
        const bool is_compiled = step->kind == STEP_STATEMENT ? g_hash_table_contains(statements, &step->at)
                                                              : step_is_start(step->kind) || follows_compiled[node];
        if (!is_compiled && step_is_code(step->kind))
            g_array_append_vals(steps, &(UncompiledStep){outline, node}, 1);
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            follows_compiled[graph->edges[edge].to] |= is_compiled;
    }
    return steps;
}

static void share_uncompiled(const Function *outline, const GPtrArray *compiled, GHashTable *statements)
{
    g_autoptr(GArray) steps = find_uncompiled(outline, statements);
    const FunctionProfile *first = compiled->pdata[0];
    if (first->uncompiled) {
        g_array_append_vals(first->uncompiled, steps->data, steps->len);
        return;
    }
    for (guint i = 0; steps->len && i < compiled->len; i++)
        ((FunctionProfile *)compiled->pdata[i])->uncompiled = g_array_ref(steps);
}

/* Each compiler has its own key for an outline, and its own spelling of a template's name. */
static gboolean are_one_outline(const void *left, const void *right)
{
    const Function *first = left, *second = right;
    bool same = functions_share_definition(first, second) && (first->is_template || first->name == second->name) &&
                first->graph->node_count == second->graph->node_count;
    for (NodeId node = 0; same && node < first->graph->node_count; node++)
        same = first->steps[node].kind == second->steps[node].kind &&
               positions_are_equal(&first->steps[node].at, &second->steps[node].at);
    return same;
}

void project_add_outlines(Project *project)
{
    g_autoptr(GPtrArray) units = newest_outlines(project->profile);
    if (!units->len)
        return;
    g_autoptr(GHashTable) groups = group_by_definition(project->functions),
                          statements = find_statements(project->functions),
                          keys = g_hash_table_new(g_int64_hash, g_int64_equal),
                          seen = g_hash_table_new(function_hash_definition, are_one_outline);
    const bool counts_paths = project_holds(project, HOLDS_PATHS) || !project_holds(project, HOLDS_EDGES);
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        for (guint j = 0; j < unit->functions->len; j++) {
            Function *outline = unit->functions->pdata[j];
            const GPtrArray *compiled = g_hash_table_lookup(groups, outline);
            if (!g_hash_table_add(keys, &outline->key) || !g_hash_table_add(seen, outline) ||
                (outline->is_implicit && g_hash_table_contains(statements, &outline->at)))
                continue;
            if (compiled && outline->is_template) {
                share_uncompiled(outline, compiled, statements);
            } else if (!compiled) {
                FunctionProfile *profiled = function_profile_new(outline, unit);
                profiled->counts_paths = counts_paths;
                g_ptr_array_add(project->functions, profiled);
            }
        }
    }
    project_sort(project);
}
