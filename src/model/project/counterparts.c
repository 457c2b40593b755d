#include "model/project/counterparts.h"

#include "model/map/path.h"

typedef struct {
    const Function *from, *to;
} Counterparts;

static bool are_alike(const Version *left, const Version *right)
{
    const Function *first = left->function, *second = right->function;
    return first->at.line == second->at.line && first->decision_count == second->decision_count &&
           first->numbering->last_id == second->numbering->last_id &&
           first->numbering->sources->len == second->numbering->sources->len &&
           unit_source_hash(left->unit, first->at.file) == unit_source_hash(right->unit, second->at.file);
}

static bool is_same_step(const Step *left, const Step *right)
{
    return left->kind == right->kind && left->at.line == right->at.line;
}

/* NO_NODE unless there is just one. */
static NodeId start_like(const Function *function, const Step *start)
{
    NodeId found = NO_NODE;
    for (guint i = 0, matches = 0; i < function->numbering->sources->len; i++) {
        const NodeId node = g_array_index(function->numbering->sources, NodeId, i);
        if (is_same_step(&function->steps[node], start))
            found = matches++ ? NO_NODE : node;
    }
    return found;
}

/* The edge's place among those that leave the node; past the last if there is none. */
static uint32_t outcome_like(const Function *function, NodeId node, Choice choice)
{
    const Decision *own = &function->decisions[function->steps[node].decision];
    uint32_t index = own->at.line == choice.decision->at.line ? 0 : own->outcome_count;
    while (index < own->outcome_count && !g_str_equal(own->outcomes[index].value, choice.outcome->value))
        index++;
    return index;
}

/* The edge by which a path with these choices leaves the node, or NO_EDGE. Moves on in them. */
static EdgeId edge_like(const Function *to, NodeId node, const GArray *choices, guint *made)
{
    const StepKind kind = to->steps[node].kind;
    const bool decides = kind == STEP_DECISION || kind == STEP_IMPLIED;
    if (kind == STEP_HIDDEN || (decides && *made == choices->len))
        return NO_EDGE;
    const uint32_t way = kind == STEP_DECISION ? outcome_like(to, node, g_array_index(choices, Choice, *made)) : 0;
    *made += decides;
    return way < graph_out_degree(to->graph, node) ? to->graph->first_edge[node] + way : NO_EDGE;
}

static bool translate(Counterparts pair, Count *count)
{
    g_auto(Path) path = {0};
    if (count->kind == COUNT_EDGE || count->kind == COUNT_CALLEE || count->kind == COUNT_COLD ||
        !path_init(&path, pair.from, count->path, count_is_prefix(count) ? count->site : NO_NODE))
        return false;
    g_autoptr(GArray) choices = path_choices(&path);
    const Function *to = pair.to;
    const Step *last = &pair.from->steps[path.last];
    NodeId node = start_like(to, &pair.from->steps[path.first]);
    if (node == NO_NODE)
        return false;
    count->path = to->numbering->source_value[node];
    for (guint made = 0;;) {
        const Step *step = &to->steps[node];
        const bool has_ended = !graph_out_degree(to->graph, node);
        if (has_ended || (path.site != NO_NODE && made == choices->len && is_same_step(step, last))) {
            count->function = to->key;
            count->site = count_is_prefix(count) ? to->steps[has_ended ? 0 : node].site : count->site;
            return made == choices->len && step->kind == last->kind && has_ended != count_is_prefix(count);
        }
        const EdgeId edge = edge_like(to, node, choices, &made);
        if (edge == NO_EDGE)
            return false;
        count->path += to->numbering->edge_value[edge];
        node = to->graph->edges[edge].to;
    }
}

static bool is_from_gcc(const Version *version)
{
    return version->current && version->unit->is_from_gcc;
}

/* Counterparts by the key of GCC's. */
static GHashTable *find_pairs(const GArray *versions)
{
    GHashTable *pairs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    g_autoptr(GHashTable) from_clang = g_hash_table_new(function_hash_name, functions_share_name);
    const Version *all = (const Version *)versions->data;
    for (guint i = versions->len; i--;)
        if (all[i].current && !all[i].unit->is_from_gcc && function_mode(all[i].function)->origin == MAPPED_WITH_PROBES)
            g_hash_table_insert(from_clang, (void *)all[i].function, (void *)&all[i]);
    for (guint i = 0; i < versions->len; i++) {
        const Version *other = is_from_gcc(&all[i]) ? g_hash_table_lookup(from_clang, all[i].function) : NULL;
        if (other && are_alike(&all[i], other))
            g_hash_table_insert(pairs, (void *)&all[i].function->key,
                                g_memdup2(&(Counterparts){all[i].function, other->function}, sizeof(Counterparts)));
    }
    return pairs;
}

Counts *counterparts_join(GArray *versions, const Counts *counts, const Profile *profile)
{
    bool has_gcc = false;
    for (guint i = 0; i < versions->len; i++)
        has_gcc |= is_from_gcc(&g_array_index(versions, Version, i));
    /* Sampled stacks name functions by their keys. */
    if (!has_gcc || g_hash_table_size(profile->stacks))
        return NULL;
    g_autoptr(GHashTable) pairs = find_pairs(versions);
    for (guint i = 0; i < counts->len; i++) {
        Count count = g_array_index(counts, Count, i);
        const Counterparts *pair = g_hash_table_lookup(pairs, &count.function);
        if (pair && !translate(*pair, &count))
            g_hash_table_remove(pairs, &g_array_index(counts, Count, i).function);
    }
    if (!g_hash_table_size(pairs))
        return NULL;
    Counts *joined = g_array_append_vals(counts_new(), counts->data, counts->len);
    for (guint i = 0; i < joined->len; i++) {
        const Counterparts *pair = g_hash_table_lookup(pairs, &g_array_index(joined, Count, i).function);
        if (pair)
            translate(*pair, &g_array_index(joined, Count, i));
    }
    guint kept = 0;
    for (guint i = 0; i < versions->len; i++)
        if (!g_hash_table_contains(pairs, &g_array_index(versions, Version, i).function->key))
            g_array_index(versions, Version, kept++) = g_array_index(versions, Version, i);
    g_array_set_size(versions, kept);
    return joined;
}
