#include "model/project/guide.h"

#include "graph/targeting.h"
#include "model/map/call_table.h"
#include "model/project/twins.h"

enum { MOST_PATHS_FOR_ONE_LOST = 1000 };

struct Guide {
    Profile *profile;
    Project *project;
    CallTable *calls;
    Twins *twins;
    GHashTable *by_key;     /* Of GuideRecord. */
    GHashTable *file_names; /* Without their folders. */
    uint64_t total;
    double work;
};

static void record_free(GuideRecord *record)
{
    edge_counts_clear(&record->edge_counts);
    g_free(record);
}

static GuideRecord *record_of(const Guide *guide, const Function *function)
{
    return function ? g_hash_table_lookup(guide->by_key, &function->key) : NULL;
}

static void add_steps(Guide *guide, GuideRecord *record)
{
    const Function *function = record->profiled->function;
    uint64_t ended = 0;
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        const StepKind kind = function->steps[node].kind;
        record->paths += step_is_start(kind) ? record->edge_counts.steps[node] : 0;
        ended += step_is_end(kind) ? record->edge_counts.steps[node] : 0;
    }
    for (EdgeId edge = 0; edge < function->graph->edge_count; edge++)
        record->work += (double)record->edge_counts.edges[edge] * function->costs[edge];
    guide->work += record->work;
    guide->total += record->paths;
    if (ended + 1 + record->paths / MOST_PATHS_FOR_ONE_LOST < record->paths)
        return;
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        GuideRecord *callee = record_of(guide, call_table_callee(guide->calls, function, node));
        if (callee)
            callee->direct_calls += record->edge_counts.steps[node];
    }
}

Guide *guide_new(Profile *profile)
{
    Guide *guide = g_new(Guide, 1);
    Project *project = project_new(profile);
    *guide = (Guide){profile,
                     project,
                     call_table_new(),
                     twins_new(project->functions),
                     g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)record_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     0,
                     0};
    const GPtrArray *functions = guide->project->functions;
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        GuideRecord *record = g_memdup2(&(GuideRecord){profiled, edge_counts_of(profiled), 0, 0, 0}, sizeof *record);
        g_hash_table_insert(guide->by_key, (void *)&profiled->function->key, record);
        g_hash_table_add(guide->file_names, g_path_get_basename(profiled->function->at.file));
        call_table_add(guide->calls, profiled->unit);
    }
    for (guint i = 0; i < functions->len; i++)
        add_steps(guide, record_of(guide, ((const FunctionProfile *)functions->pdata[i])->function));
    return guide;
}

void guide_free(Guide *guide)
{
    twins_free(guide->twins);
    g_hash_table_unref(guide->by_key);
    g_hash_table_unref(guide->file_names);
    call_table_free(guide->calls);
    project_free(guide->project);
    profile_free(guide->profile);
    g_free(guide);
}

uint64_t guide_total(const Guide *guide)
{
    return guide->total;
}

double guide_work(const Guide *guide)
{
    return guide->work;
}

GPtrArray *guide_records(const Guide *guide)
{
    GPtrArray *records = g_ptr_array_new();
    for (guint i = 0; i < guide->project->functions->len; i++)
        g_ptr_array_add(records,
                        record_of(guide, ((const FunctionProfile *)guide->project->functions->pdata[i])->function));
    return records;
}

const GuideRecord *guide_find(const Guide *guide, const Function *function)
{
    const FunctionProfile *twin = twins_find(guide->twins, function);
    return twin ? record_of(guide, twin->function) : NULL;
}

bool guide_has_changed(const Guide *guide, const Function *function)
{
    g_autofree char *name = g_path_get_basename(function->at.file);
    return !guide_find(guide, function) &&
           (g_hash_table_contains(guide->file_names, name) || twins_find_namesake(guide->twins, function));
}

bool guide_finds_recursion(const Guide *guide, const GuideRecord *record)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (g_ptr_array_add(waiting, (void *)record); waiting->len;) {
        const GuideRecord *caller = g_ptr_array_steal_index(waiting, waiting->len - 1);
        const Function *function = caller->profiled->function;
        g_auto(HottestPath) path = hottest_path_from(function->graph, caller->edge_counts.edges, 0);
        g_autoptr(GPtrArray) callees = call_table_callees(guide->calls, function, path.edges);
        for (guint i = 0; i < callees->len; i++) {
            GuideRecord *callee = record_of(guide, callees->pdata[i]);
            if (callee && g_hash_table_add(seen, callee))
                g_ptr_array_add(waiting, callee);
        }
    }
    return g_hash_table_contains(seen, record);
}
