#include "graph/unfolding.h"

#define LEAST_SHARE_OF_NODE 0.02

/* Keeps the equations solvable when a loop was never seen to end. */
#define CERTAINTY (1 - 1e-12)

static void route_clear(void *route)
{
    g_array_unref(((ProfileRoute *)route)->nodes);
    g_array_unref(((ProfileRoute *)route)->edges);
}

GArray *routes_new(void)
{
    GArray *routes = g_array_new(false, false, sizeof(ProfileRoute));
    g_array_set_clear_func(routes, route_clear);
    return routes;
}

ProfileRoute *routes_add(GArray *routes, double count, bool is_first)
{
    const ProfileRoute route = {g_array_new(false, false, sizeof(NodeId)), g_array_new(false, false, sizeof(EdgeId)),
                                count, is_first};
    g_array_append_val(routes, route);
    return &g_array_index(routes, ProfileRoute, routes->len - 1);
}

/* Those of one edge or none say no more than their pieces. */
static int most_telling_first(const void *left, const void *right)
{
    const ProfileRoute *first = left, *second = right;
    const double weights[] = {first->edges->len > 1 ? first->count : 0, second->edges->len > 1 ? second->count : 0};
    return (weights[0] < weights[1]) - (weights[0] > weights[1]);
}

void routes_thin(GArray *routes, const Graph *graph, guint most)
{
    g_autofree double *entries = g_new0(double, graph->node_count), *flows = g_new0(double, graph->edge_count);
    g_array_sort(routes, most_telling_first);
    while (routes->len) {
        const ProfileRoute *last = &g_array_index(routes, ProfileRoute, routes->len - 1);
        if (routes->len <= most && last->edges->len > 1)
            break;
        entries[g_array_index(last->nodes, NodeId, 0)] += last->is_first ? last->count : 0;
        for (guint i = 0; i < last->edges->len; i++)
            flows[g_array_index(last->edges, EdgeId, i)] += last->count;
        g_array_set_size(routes, routes->len - 1);
    }
    for (NodeId node = 0; node < graph->node_count; node++)
        if (entries[node] > 0)
            g_array_append_val(routes_add(routes, entries[node], true)->nodes, node);
    for (EdgeId edge = 0; edge < graph->edge_count; edge++) {
        if (flows[edge] <= 0)
            continue;
        const ProfileRoute *route = routes_add(routes, flows[edge], false);
        g_array_append_vals(route->nodes, (NodeId[]){graph->edges[edge].from, graph->edges[edge].to}, 2);
        g_array_append_val(route->edges, edge);
    }
}

static NodeId add_version(Unfolding *unfolding, NodeId node, GBytes *state)
{
    const Graph *graph = unfolding->graph;
    g_array_append_vals(unfolding->versions, &(BlockVersion){node, state, NO_NODE, unfolding->ways->len, 0, 0}, 1);
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
        g_array_append_vals(unfolding->ways, &(RouteStep){.to = graph->edges[edge].to}, 1);
    return unfolding->versions->len - 1;
}

static void version_clear(void *version)
{
    g_bytes_unref(((BlockVersion *)version)->state);
}

Unfolding unfolding_of(const Graph *graph)
{
    Unfolding unfolding = {graph, g_array_new(false, false, sizeof(BlockVersion)),
                           g_array_new(false, false, sizeof(RouteStep))};
    g_array_set_clear_func(unfolding.versions, version_clear);
    for (NodeId node = 0; node < graph->node_count; node++)
        add_version(&unfolding, node, NULL);
    return unfolding;
}

void unfolding_clear(Unfolding *unfolding)
{
    g_array_unref(unfolding->versions);
    g_array_unref(unfolding->ways);
}

static NodeId next_version(const Unfolding *unfolding, NodeId version)
{
    return unfolding_version(unfolding, version)->next;
}

void unfolding_lead(Unfolding *unfolding, NodeId version, EdgeId edge, const void *state, size_t size)
{
    g_autoptr(GBytes) wanted = g_bytes_new(state, size);
    const NodeId node = unfolding->graph->edges[edge].to;
    NodeId last = node, found = next_version(unfolding, node);
    while (found != NO_NODE && !g_bytes_equal(unfolding_version(unfolding, found)->state, wanted))
        found = next_version(unfolding, last = found);
    if (found == NO_NODE && unfolding->versions->len < unfolding->graph->node_count + MOST_VERSIONS) {
        found = add_version(unfolding, node, g_steal_pointer(&wanted));
        unfolding_version(unfolding, last)->next = found;
    }
    unfolding_way(unfolding, version, edge)->to = found == NO_NODE ? node : found;
}

/* A route, as it goes from one version of its first node. */
typedef struct {
    const ProfileRoute *route;
    NodeId start, end;
} VersionedRoute;

/* The versions of one route are together, and the first is from the plain version. */
static GArray *trips_of(const Unfolding *unfolding, const GArray *routes)
{
    GArray *trips = g_array_new(false, false, sizeof(VersionedRoute));
    for (guint i = 0; i < routes->len; i++) {
        const ProfileRoute *route = &g_array_index(routes, ProfileRoute, i);
        for (NodeId start = g_array_index(route->nodes, NodeId, 0); start != NO_NODE;
             start = route->is_first ? NO_NODE : next_version(unfolding, start)) {
            VersionedRoute trip = {route, start, start};
            for (guint j = 0; j < route->edges->len && trip.end != NO_NODE; j++)
                trip.end = unfolding_way(unfolding, trip.end, g_array_index(route->edges, EdgeId, j))->to;
            if (trip.end != NO_NODE)
                g_array_append_val(trips, trip);
        }
    }
    return trips;
}

/* Each row has `size` factors and a right side, which becomes its unknown. No pivot is 0, since flow only drains away.
 */
static void solve(double *rows, size_t size)
{
    for (size_t pivot = 0; pivot < size; pivot++) {
        double *own = rows + pivot * (size + 1);
        for (size_t column = size + 1; column-- > pivot;)
            own[column] /= own[pivot];
        for (double *other = rows; other < rows + size * (size + 1); other += size + 1)
            for (size_t column = size + 1; other != own && other[pivot] != 0 && column-- > pivot;)
                other[column] -= other[pivot] * own[column];
    }
}

static bool has_choice_of_start(const Unfolding *unfolding, const ProfileRoute *route)
{
    return !route->is_first && next_version(unfolding, g_array_index(route->nodes, NodeId, 0)) != NO_NODE;
}

/* By version: how often routes start there, over the count of those that can. This is a Markov chain. */
static double *find_pulls(const Unfolding *unfolding, const GArray *trips)
{
    const VersionedRoute *first = (const VersionedRoute *)trips->data, *end = first + trips->len;
    double *possible = g_new0(double, unfolding->versions->len);
    g_autofree size_t *numbers = g_new0(size_t, unfolding->versions->len); /* Of the unknowns, from 1. */
    size_t size = 0;
    for (const VersionedRoute *trip = first; trip < end; trip++) {
        if (!has_choice_of_start(unfolding, trip->route))
            continue;
        possible[trip->start] += trip->route->count;
        numbers[trip->start] = numbers[trip->start] ? numbers[trip->start] : ++size;
    }
    g_autofree double *rows = g_new0(double, size *(size + 1) + 1);
    for (size_t i = 0; i < size; i++)
        rows[i * (size + 1) + i] = 1;
    for (const VersionedRoute *trip = first; trip < end; trip++) {
        double *row = numbers[trip->end] ? rows + (numbers[trip->end] - 1) * (size + 1) : NULL;
        if (row && has_choice_of_start(unfolding, trip->route))
            row[numbers[trip->start] - 1] -= CERTAINTY * trip->route->count / possible[trip->start];
        else if (row)
            row[size] += trip->route->count;
    }
    solve(rows, size);
    for (NodeId version = 0; version < unfolding->versions->len; version++)
        possible[version] = numbers[version] ? rows[numbers[version] * (size + 1) - 1] / possible[version] : 0;
    return possible;
}

static void make_trip(Unfolding *unfolding, const VersionedRoute *trip, double count, GArray *unfolded)
{
    GArray *versions = unfolded ? routes_add(unfolded, count, trip->route->is_first)->nodes : NULL;
    NodeId version = trip->start;
    unfolding_version(unfolding, version)->runs += trip->route->is_first ? count : 0;
    for (guint i = 0; i <= trip->route->edges->len; i++) {
        if (versions)
            g_array_append_val(versions, version);
        if (i == trip->route->edges->len)
            break;
        RouteStep *way = unfolding_way(unfolding, version, g_array_index(trip->route->edges, EdgeId, i));
        way->flow += count;
        unfolding_version(unfolding, version = way->to)->runs += count;
    }
}

void unfolding_measure(Unfolding *unfolding, const GArray *routes, GArray *unfolded)
{
    for (NodeId version = 0; version < unfolding->versions->len; version++)
        unfolding_version(unfolding, version)->runs = 0;
    for (guint i = 0; i < unfolding->ways->len; i++)
        g_array_index(unfolding->ways, RouteStep, i).flow = 0;
    g_autoptr(GArray) trips = trips_of(unfolding, routes);
    g_autofree double *pulls = find_pulls(unfolding, trips);
    const VersionedRoute *all = (const VersionedRoute *)trips->data;
    for (guint first = 0, end = 0; first < trips->len; first = end) {
        double total = 0;
        for (; end < trips->len && all[end].route == all[first].route; end++)
            total += pulls[all[end].start];
        for (guint i = first; i < end; i++) {
            const double share = total > 0 ? pulls[all[i].start] / total : i == first;
            if (share > 0)
                make_trip(unfolding, &all[i], share * all[i].route->count, unfolded);
        }
    }
}

static bool is_common(const Unfolding *unfolding, const BlockVersion *version)
{
    double total = 0;
    for (NodeId other = version->node; other != NO_NODE; other = next_version(unfolding, other))
        total += unfolding_version(unfolding, other)->runs;
    return version->runs > LEAST_SHARE_OF_NODE * total;
}

static bool leads_to_saving(const Unfolding *unfolding, const BlockVersion *version, const bool *is_kept)
{
    bool does = version->saving > 0;
    for (guint i = 0; i < graph_out_degree(unfolding->graph, version->node); i++) {
        const RouteStep *way = &g_array_index(unfolding->ways, RouteStep, version->first_way + i);
        does |= way->flow > 0 && (way->saving > 0 || is_kept[way->to]);
    }
    return does;
}

void unfolding_fold_back(Unfolding *unfolding)
{
    g_autofree bool *is_kept = g_new0(bool, unfolding->versions->len);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (NodeId id = unfolding->versions->len; id-- > unfolding->graph->node_count;) {
            const BlockVersion *version = unfolding_version(unfolding, id);
            if (!is_kept[id] && is_common(unfolding, version) && leads_to_saving(unfolding, version, is_kept))
                has_grown = is_kept[id] = true;
        }
    }
    for (guint i = 0; i < unfolding->ways->len; i++) {
        RouteStep *way = &g_array_index(unfolding->ways, RouteStep, i);
        if (way->to != NO_NODE && !is_kept[way->to])
            way->to = unfolding_version(unfolding, way->to)->node;
    }
}

double unfolding_saving(const Unfolding *unfolding)
{
    double saving = 0;
    for (NodeId id = 0; id < unfolding->versions->len; id++)
        saving += unfolding_version(unfolding, id)->runs * unfolding_version(unfolding, id)->saving;
    for (guint i = 0; i < unfolding->ways->len; i++)
        saving +=
            g_array_index(unfolding->ways, RouteStep, i).flow * g_array_index(unfolding->ways, RouteStep, i).saving;
    return saving;
}

Graph *unfolding_graph(const Unfolding *unfolding)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    for (NodeId id = 0; id < unfolding->versions->len; id++) {
        const BlockVersion *version = unfolding_version(unfolding, id);
        for (guint i = 0; i < graph_out_degree(unfolding->graph, version->node); i++) {
            const Edge edge = {id, g_array_index(unfolding->ways, RouteStep, version->first_way + i).to};
            if (edge.to != NO_NODE)
                g_array_append_val(edges, edge);
        }
    }
    return graph_new(unfolding->versions->len, (const Edge *)edges->data, edges->len);
}
