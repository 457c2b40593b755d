#include "model/guide.h"

#include "graph/targeting.h"
#include "model/call_table.h"
#include "model/twins.h"

enum { MOST_PATHS_FOR_ONE_LOST = 1000 };

struct Guide {
    Profile *profile;
    Project *project;
    CallTable *calls;
    Twins *twins;
    GHashTable *by_key;     /* Of Record. */
    GHashTable *file_names; /* Without their folders. */
    uint64_t total;
    double work;
};

static void record_free(Record *record)
{
    traffic_clear(&record->traffic);
    g_free(record);
}

static Record *record_of(const Guide *guide, const Function *function)
{
    return function ? g_hash_table_lookup(guide->by_key, &function->key) : NULL;
}

static void add_steps(Guide *guide, Record *record)
{
    const Function *function = record->subject->function;
    uint64_t ended = 0;
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        const StepKind kind = function->steps[node].kind;
        record->paths += step_is_start(kind) ? record->traffic.steps[node] : 0;
        ended += step_is_end(kind) ? record->traffic.steps[node] : 0;
    }
    for (EdgeId edge = 0; edge < function->graph->edge_count; edge++)
        record->work += (double)record->traffic.edges[edge] * function->costs[edge];
    guide->work += record->work;
    guide->total += record->paths;
    if (ended + 1 + record->paths / MOST_PATHS_FOR_ONE_LOST < record->paths)
        return;
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        Record *callee = record_of(guide, call_table_callee(guide->calls, function, node));
        if (callee)
            callee->direct_calls += record->traffic.steps[node];
    }
}

Guide *guide_new(Profile *profile)
{
    Guide *guide = g_new(Guide, 1);
    Project *project = project_new(profile);
    *guide = (Guide){profile,
                     project,
                     call_table_new(),
                     twins_new(project->subjects),
                     g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)record_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     0,
                     0};
    const GPtrArray *subjects = guide->project->subjects;
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[i];
        Record *record = g_memdup2(&(Record){subject, traffic_of(subject), 0, 0, 0}, sizeof *record);
        g_hash_table_insert(guide->by_key, (void *)&subject->function->key, record);
        g_hash_table_add(guide->file_names, g_path_get_basename(subject->function->at.file));
        call_table_add(guide->calls, subject->unit);
    }
    for (guint i = 0; i < subjects->len; i++)
        add_steps(guide, record_of(guide, ((const Subject *)subjects->pdata[i])->function));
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
    for (guint i = 0; i < guide->project->subjects->len; i++)
        g_ptr_array_add(records, record_of(guide, ((const Subject *)guide->project->subjects->pdata[i])->function));
    return records;
}

const Record *guide_find(const Guide *guide, const Function *function)
{
    const Subject *twin = twins_find(guide->twins, function);
    return twin ? record_of(guide, twin->function) : NULL;
}

bool guide_has_changed(const Guide *guide, const Function *function)
{
    g_autofree char *name = g_path_get_basename(function->at.file);
    return !guide_find(guide, function) &&
           (g_hash_table_contains(guide->file_names, name) || twins_find_namesake(guide->twins, function));
}

bool guide_finds_recursion(const Guide *guide, const Record *record)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (g_ptr_array_add(waiting, (void *)record); waiting->len;) {
        const Record *caller = g_ptr_array_steal_index(waiting, waiting->len - 1);
        const Function *function = caller->subject->function;
        g_auto(HottestPath) path = hottest_path_from(function->graph, caller->traffic.edges, 0);
        g_autoptr(GPtrArray) callees = call_table_callees(guide->calls, function, path.edges);
        for (guint i = 0; i < callees->len; i++) {
            Record *callee = record_of(guide, callees->pdata[i]);
            if (callee && g_hash_table_add(seen, callee))
                g_ptr_array_add(waiting, callee);
        }
    }
    return g_hash_table_contains(seen, record);
}
