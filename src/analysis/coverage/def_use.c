#include "analysis/coverage/def_use.h"

#include <xxhash.h>

/* Where a value comes from: the index of a definition, or the number of accesses plus a starting node, or these. */
typedef uint32_t ValueSource;
#define NO_VALUE UINT32_MAX
#define UNKNOWN (UINT32_MAX - 1)

#define KEY(high, low) GSIZE_TO_POINTER((gsize)(high) << 32 | (low))

/* Marks that are all wiped by starting a new round. */
typedef struct {
    uint32_t *rounds;
    uint32_t round;
} Stamps;

/* What a search keeps from one use to the next. */
typedef struct {
    Stamps seen;
    GArray *waiting, *origins;
} SearchRoom;

struct DefUse {
    const Function *function;
    uint32_t access_count;
    uint32_t *places;  /* By access: the first that equals it. */
    uint32_t *twins;   /* By access: the next that equals it, or 0. */
    EdgeId *edges;     /* By access. */
    ValueSource *sole; /* By variable: its only definition, NO_VALUE, or UNKNOWN if it has several. */
    uint32_t opening;  /* The accesses below this come before the function's first branch or loop. */
    /* Lists for each node the EdgeIds that enter it; but for a loop's start, the NodeIds of its ends. */
    Graph *ways_in;
    GHashTable *carried, *covered;
    ValueSource *values; /* By variable, along a path. */
    Stamps valued, offered;
    SearchRoom for_carried, for_uses;
};

static bool stamp(Stamps *stamps, uint32_t index)
{
    const bool is_new = stamps->rounds[index] != stamps->round;
    stamps->rounds[index] = stamps->round;
    return is_new;
}

static guint hash_key(const void *key)
{
    return (guint)XXH3_64bits((const void *)&key, sizeof key);
}

static guint hash_access(const void *access)
{
    return (guint)XXH3_64bits(access, sizeof(Access));
}

static gboolean are_same_access(const void *left, const void *right)
{
    return !memcmp(left, right, sizeof(Access));
}

static void index_accesses(DefUse *analysis)
{
    const Function *function = analysis->function;
    g_autoptr(GHashTable) latest = g_hash_table_new(hash_access, are_same_access);
    memset(analysis->sole, 0xff, (function->variable_count + 1) * sizeof(ValueSource));
    for (uint32_t index = 0, edge = 0; index < analysis->access_count; index++) {
        while (function->first_access[edge + 1] <= index)
            edge++;
        Access *access = &function->accesses[index];
        const Access *twin = g_hash_table_lookup(latest, access);
        g_hash_table_add(latest, access);
        analysis->edges[index] = edge;
        analysis->places[index] = twin ? analysis->places[twin - function->accesses] : index;
        if (twin)
            analysis->twins[twin - function->accesses] = index;
        else if (access->kind == ACCESS_DEFINITION)
            analysis->sole[access->variable] = analysis->sole[access->variable] == NO_VALUE ? index : UNKNOWN;
    }
    const Graph *graph = function->graph;
    for (NodeId node = 0; graph_out_degree(graph, node) == 1 && graph->in_degree[node] <= 1 &&
                          graph->edges[graph->first_edge[node]].to == node + 1;
         node++)
        analysis->opening = function->first_access[graph->first_edge[node + 1]];
}

static int compare_ways(const void *left, const void *right)
{
    return COMPARE(((const Edge *)left)->from, ((const Edge *)right)->from);
}

static Graph *find_ways_in(const Function *function)
{
    const Graph *graph = function->graph;
    g_autoptr(GArray) ways = g_array_sized_new(false, false, sizeof(Edge), graph->edge_count);
    for (EdgeId edge = 0; edge < graph->edge_count; edge++)
        g_array_append_vals(ways, &(Edge){graph->edges[edge].to, edge}, 1);
    for (NodeId node = 0; node < graph->node_count; node++)
        if (function->steps[node].kind == STEP_LOOP_END)
            g_array_append_vals(ways, &(Edge){function->steps[node].next, node}, 1);
    g_array_sort(ways, compare_ways);
    return graph_new(MAX(graph->node_count, graph->edge_count), (const Edge *)ways->data, ways->len);
}

/* What the last of an edge's accesses before `end` leaves in a variable; UNKNOWN if they leave it alone. */
static ValueSource value_on_edge(const DefUse *analysis, EdgeId edge, uint32_t end, uint32_t variable)
{
    for (uint32_t index = end; index-- > analysis->function->first_access[edge];) {
        const Access *access = &analysis->function->accesses[index];
        if (access->variable == variable && access->kind != ACCESS_USE)
            return access->kind == ACCESS_DEFINITION ? analysis->places[index] : NO_VALUE;
    }
    return UNKNOWN;
}

/* A search against the flow, for what a variable may hold. */
typedef struct {
    uint32_t variable;
    const bool *edges; /* Null to use all, back edges too. */
    Stamps *seen;
    GArray *waiting; /* Of NodeId. */
    GArray *origins; /* What it has found, perhaps more than once. */
} Lookback;

static void lookback_node(Lookback *lookback, NodeId node)
{
    if (stamp(lookback->seen, node))
        g_array_append_val(lookback->waiting, node);
}

static void lookback_edge(const DefUse *analysis, Lookback *lookback, EdgeId edge, uint32_t end)
{
    if (lookback->edges && !lookback->edges[edge])
        return;
    const ValueSource origin = value_on_edge(analysis, edge, end, lookback->variable);
    if (origin == UNKNOWN)
        lookback_node(lookback, analysis->function->graph->edges[edge].from);
    else if (origin != NO_VALUE)
        g_array_append_val(lookback->origins, origin);
}

static void look_back(const DefUse *analysis, Lookback *lookback)
{
    const Graph *ways = analysis->ways_in;
    for (guint i = 0; i < lookback->waiting->len; i++) {
        const NodeId node = g_array_index(lookback->waiting, NodeId, i);
        const StepKind kind = analysis->function->steps[node].kind;
        if (step_is_start(kind) && (lookback->edges || kind != STEP_LOOP_START)) {
            if (kind != STEP_ENTRY)
                g_array_append_vals(lookback->origins, &(ValueSource){analysis->access_count + node}, 1);
            continue;
        }
        for (EdgeId way = ways->first_edge[node]; way < ways->first_edge[node + 1]; way++) {
            const uint32_t before = ways->edges[way].to;
            if (kind == STEP_LOOP_START)
                lookback_node(lookback, before);
            else
                lookback_edge(analysis, lookback, before, analysis->function->first_access[before + 1]);
        }
    }
}

static SearchRoom search_room_new(uint32_t nodes)
{
    enum { USUAL_LENGTH = 16 };
    return (SearchRoom){{g_new0(uint32_t, nodes), 0},
                        g_array_sized_new(false, false, sizeof(NodeId), USUAL_LENGTH),
                        g_array_new(false, false, sizeof(ValueSource))};
}

static void search_room_clear(const SearchRoom *room)
{
    g_free(room->seen.rounds);
    g_array_unref(room->waiting);
    g_array_unref(room->origins);
}

static Lookback lookback_begin(uint32_t variable, const bool *edges, SearchRoom *room)
{
    room->seen.round++;
    return (Lookback){variable, edges, &room->seen, g_array_set_size(room->waiting, 0),
                      g_array_set_size(room->origins, 0)};
}

static ValueSource find_carried(DefUse *analysis, uint32_t variable, NodeId start)
{
    if (start && analysis->sole[variable] < analysis->opening)
        return analysis->sole[variable];
    /* A cut may be a setjmp, and so like a catch it can be reached from anywhere. */
    const ValueSource any =
        analysis->sole[variable] == UNKNOWN ? analysis->access_count + start : analysis->sole[variable];
    Lookback lookback = lookback_begin(variable, NULL, &analysis->for_carried);
    lookback_node(&lookback, start);
    look_back(analysis, &lookback);
    ValueSource found = NO_VALUE;
    for (guint i = 0; i < lookback.origins->len; i++) {
        const ValueSource origin = g_array_index(lookback.origins, ValueSource, i);
        if (origin >= analysis->access_count || (found != NO_VALUE && found != origin))
            return any;
        found = origin;
    }
    return found;
}

static ValueSource carried_into(DefUse *analysis, uint32_t variable, NodeId start)
{
    void *origin = NULL;
    if (!g_hash_table_lookup_extended(analysis->carried, KEY(variable, start), NULL, &origin)) {
        origin = GUINT_TO_POINTER(find_carried(analysis, variable, start));
        g_hash_table_insert(analysis->carried, KEY(variable, start), origin);
    }
    return GPOINTER_TO_UINT(origin);
}

/* Returns how many of the path's pairs had not been covered. */
static guint follow(DefUse *analysis, const Path *path, bool covers)
{
    const Function *function = analysis->function;
    guint gain = 0;
    analysis->valued.round++;
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, i);
        for (uint32_t index = function->first_access[edge]; index < function->first_access[edge + 1]; index++) {
            const Access *access = &function->accesses[index];
            ValueSource *value = &analysis->values[access->variable];
            const bool is_first = stamp(&analysis->valued, access->variable);
            if (access->kind != ACCESS_USE)
                *value = access->kind == ACCESS_DEFINITION ? analysis->places[index] : NO_VALUE;
            else if (is_first)
                *value = carried_into(analysis, access->variable, path->first);
            void *pair = KEY(*value, analysis->places[index]);
            if (access->kind == ACCESS_USE && *value != NO_VALUE)
                gain += covers ? g_hash_table_add(analysis->covered, pair) != 0
                               : !g_hash_table_contains(analysis->covered, pair);
        }
    }
    return gain;
}

DefUse *def_use_new(const FunctionProfile *profiled)
{
    const Function *function = profiled->function;
    const uint32_t accesses = function_access_count(function), nodes = function->graph->node_count;
    DefUse *analysis = g_new(DefUse, 1);
    *analysis = (DefUse){
        .function = function,
        .access_count = accesses,
        .places = g_new0(uint32_t, accesses),
        .twins = g_new0(uint32_t, accesses),
        .edges = g_new0(EdgeId, accesses),
        .sole = g_new(ValueSource, function->variable_count + 1),
        .ways_in = find_ways_in(function),
        .carried = g_hash_table_new(hash_key, NULL),
        .covered = g_hash_table_new(hash_key, NULL),
        .values = g_new0(ValueSource, function->variable_count),
        .valued = {g_new0(uint32_t, function->variable_count), 0},
        .for_carried = search_room_new(nodes),
        .for_uses = search_room_new(nodes),
        .offered = {g_new0(uint32_t, accesses + nodes), 0},
    };
    index_accesses(analysis);
    for (guint i = 0; i < profiled->paths->len; i++)
        follow(analysis, &g_array_index(profiled->paths, CountedPath, i).path, true);
    return analysis;
}

void def_use_free(DefUse *analysis)
{
    void *arrays[] = {analysis->places, analysis->twins,         analysis->edges,         analysis->sole,
                      analysis->values, analysis->valued.rounds, analysis->offered.rounds};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    search_room_clear(&analysis->for_carried);
    search_room_clear(&analysis->for_uses);
    graph_free(analysis->ways_in);
    g_hash_table_unref(analysis->carried);
    g_hash_table_unref(analysis->covered);
    g_free(analysis);
}

/* Most variables are set once, as the function opens, and then need no search. */
static void lookback_use(const DefUse *analysis, Lookback *lookback, uint32_t use)
{
    const ValueSource sole = analysis->sole[lookback->variable];
    if (sole >= MIN(use, analysis->opening))
        lookback_edge(analysis, lookback, analysis->edges[use], use);
    else if (lookback->edges[analysis->edges[use]])
        g_array_append_val(lookback->origins, sole);
}

static void visit_use(DefUse *analysis, uint32_t use, const bool *edges, PairVisitor *visit, void *context)
{
    const Access *accesses = analysis->function->accesses;
    Lookback lookback = lookback_begin(accesses[use].variable, edges, &analysis->for_uses);
    lookback_use(analysis, &lookback, use);
    for (uint32_t twin = analysis->twins[use]; twin; twin = analysis->twins[twin])
        lookback_use(analysis, &lookback, twin);
    look_back(analysis, &lookback);

    analysis->offered.round++;
    for (guint i = 0; i < lookback.origins->len; i++) {
        ValueSource origin = g_array_index(lookback.origins, ValueSource, i);
        if (origin >= analysis->access_count)
            origin = carried_into(analysis, lookback.variable, origin - analysis->access_count);
        if (origin == NO_VALUE || !stamp(&analysis->offered, origin))
            continue;
        const bool is_carried = origin >= analysis->access_count;
        visit(&(Pair){is_carried ? NULL : &accesses[origin], is_carried ? origin - analysis->access_count : NO_NODE,
                      &accesses[use], g_hash_table_contains(analysis->covered, KEY(origin, use))},
              context);
    }
}

void def_use_visit(DefUse *analysis, const bool *edges, PairVisitor *visit, void *context)
{
    for (uint32_t index = 0; index < analysis->access_count; index++)
        if (analysis->function->accesses[index].kind == ACCESS_USE && analysis->places[index] == index)
            visit_use(analysis, index, edges, visit, context);
}

guint def_use_gain(DefUse *analysis, const Path *path)
{
    return follow(analysis, path, false);
}
