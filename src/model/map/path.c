#include "model/map/path.h"

/* An unfinished call that leads only to a dead end did all that its path could do. */
static bool is_last_before_dead_end(const Function *function, NodeId node)
{
    const Graph *graph = function->graph;
    return graph_out_degree(graph, node) == 1 &&
           function->steps[graph->edges[graph->first_edge[node]].to].kind == STEP_DEAD_END;
}

/* Drops the edges after `site`. They must all be first edges, or `number` names some other prefix. */
static bool stop_at(Path *path, NodeId site)
{
    const Function *function = path->function;
    const EdgeId *edges = (const EdgeId *)path->edges->data;
    guint length = 0;
    NodeId node = path->first;
    while (function->steps[node].site != site) {
        if (length == path->edges->len)
            return false;
        node = function->graph->edges[edges[length++]].to;
    }
    for (guint i = length; i < path->edges->len; i++)
        if (function->numbering->edge_value[edges[i]])
            return false;
    if (!is_last_before_dead_end(function, node)) {
        path->site = site;
        g_array_set_size(path->edges, length);
    }
    return true;
}

bool path_init(Path *path, const Function *function, PathId number, NodeId site)
{
    *path = (Path){function, number, NO_NODE, 0, 0, g_array_new(false, false, sizeof(EdgeId)), 0};
    if (number > function->numbering->last_id)
        return false;
    path->first = path->last = numbering_decode(function->numbering, number, path->edges);
    if (site != NO_NODE && !stop_at(path, site))
        return false;
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, i);
        path->cost += function->costs[edge];
        path->last = function->graph->edges[edge].to;
    }
    return true;
}

bool path_prefix_number(const Function *function, PathId number, NodeId site, PathId *prefix)
{
    if (number > function->numbering->last_id)
        return false;
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
    NodeId node = numbering_decode(function->numbering, number, edges);
    *prefix = function->numbering->source_value[node];
    for (guint i = 0; function->steps[node].site != site && i < edges->len; i++) {
        *prefix += function->numbering->edge_value[g_array_index(edges, EdgeId, i)];
        node = function->graph->edges[g_array_index(edges, EdgeId, i)].to;
    }
    return function->steps[node].site == site;
}

void path_clear(Path *path)
{
    g_clear_pointer(&path->edges, g_array_unref);
}

int path_compare(const Path *left, const Path *right)
{
    int order = COMPARE(left->site != NO_NODE, right->site != NO_NODE);
    order = order ? order : COMPARE(left->number, right->number);
    return order ? order : COMPARE(left->site, right->site);
}

char *decimal_of(const mpz_t number)
{
    return mpz_get_str(g_malloc(mpz_sizeinbase(number, 10) + 2), 10, number);
}

static void init_id_count(mpz_t count, const Function *function)
{
    mpz_init_set_ui(count, function->numbering->last_id);
    mpz_add_ui(count, count, 1);
}

char *path_id(const Path *path)
{
    mpz_t id;
    init_id_count(id, path->function);
    mpz_mul_ui(id, id, path->site == NO_NODE ? 0 : (unsigned long)path->site + 1);
    mpz_add_ui(id, id, path->number);
    char *text = decimal_of(id);
    mpz_clear(id);
    return text;
}

bool path_init_from_id(Path *path, const Function *function, const char *id, GError **error)
{
    id += *id == '#';
    mpz_t count, site, number;
    init_id_count(count, function);
    mpz_inits(site, number, NULL);
    bool valid = g_ascii_isdigit(*id) && !mpz_set_str(number, id, 10);
    mpz_fdiv_qr(site, number, number, count);
    valid = valid && mpz_cmp_ui(site, function->graph->node_count) <= 0;
    valid &= path_init(path, function, mpz_get_ui(number), (NodeId)mpz_get_ui(site) - 1);
    mpz_clears(count, site, number, NULL);
    return valid || fail(error,
                         "%s has no path %s\nIts paths are numbered from 0 to %" G_GUINT64_FORMAT
                         ", and those that stopped part way as show lists them.",
                         function->name, id, function->numbering->last_id);
}

bool path_is_unfinished(const Path *path)
{
    return path->site != NO_NODE || path->function->steps[path->last].kind == STEP_DEAD_END;
}

GArray *path_lines(const Path *path, const char *file)
{
    const Function *function = path->function;
    GArray *lines = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i <= path->edges->len; i++) {
        const Step *step =
            &function->steps[i ? function->graph->edges[g_array_index(path->edges, EdgeId, i - 1)].to : path->first];
        const bool repeats = lines->len && g_array_index(lines, uint32_t, lines->len - 1) == step->at.line;
        if (!step_is_end(step->kind) && step->at.file == file && !repeats)
            g_array_append_val(lines, step->at.line);
    }
    return lines;
}

Choice function_choice(const Function *function, EdgeId edge)
{
    const Decision *decision = &function->decisions[function->steps[function->graph->edges[edge].from].decision];
    return (Choice){decision, &decision->outcomes[function_outcome(function, edge)]};
}

GArray *path_choices(const Path *path)
{
    const Function *function = path->function;
    GArray *choices = g_array_new(false, false, sizeof(Choice));
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, i);
        const Step *step = &function->steps[function->graph->edges[edge].from];
        if (!step_has_decision(step->kind))
            continue;
        const Choice choice = function_choice(function, edge);
        g_array_append_val(choices, choice);
    }
    return choices;
}

/* Counts the ways to reach each node. A count is dropped once passed on, so that memory follows the graph's width. */
void function_count_paths(const Function *function, const bool *edges, mpz_t count)
{
    const Graph *graph = function->graph;
    g_autofree mpz_t *ways = g_new(mpz_t, graph->node_count);
    for (NodeId node = 0; node < graph->node_count; node++)
        mpz_init(ways[node]);
    mpz_set_ui(count, 0);
    for (NodeId node = 0; node < graph->node_count; node++) {
        const Step *step = &function->steps[node];
        if (step_is_start(step->kind) && step->kind != STEP_CUT_START)
            mpz_set_ui(ways[node], 1);
        if (step->kind == STEP_CUT_END)
            mpz_add(ways[step->next], ways[step->next], ways[node]);
        else if (step_is_end(step->kind))
            mpz_add(count, count, ways[node]);
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            if (!edges || edges[edge])
                mpz_add(ways[graph->edges[edge].to], ways[graph->edges[edge].to], ways[node]);
        mpz_clear(ways[node]);
    }
}

void function_potential_paths(const Function *function, mpz_t count)
{
    function_count_paths(function, NULL, count);
}
