#include "mapping/outline.h"

#include "base/cxx_names.h"
#include "base/intern.h"
#include "mapping/decisions.h"
#include "mapping/path_graph.h"
#include "mapping/source_files.h"

static struct {
    GArray *marks; /* Of Mark, by node. One that only joins or forks has no file. */
    GArray *edges;
    GPtrArray *functions; /* Those that are complete. */
} received;

static void prepare(void)
{
    if (received.marks)
        return;
    received.marks = g_array_new(false, false, sizeof(Mark));
    received.edges = g_array_new(false, false, sizeof(Edge));
    received.functions = g_ptr_array_new();
}

uint32_t outline_add_node(const Mark *mark)
{
    prepare();
    return g_array_append_vals(received.marks, mark ? mark : &(Mark){0}, 1)->len - 1;
}

uint32_t hook_outline_node(const char *file, const char *note)
{
    Mark mark;
    return outline_add_node(mark_parse(&mark, note, file) ? &mark : NULL);
}

void hook_outline_edge(uint32_t from, uint32_t to)
{
    prepare();
    g_array_append_vals(received.edges, &(Edge){from, to}, 1);
}

typedef struct {
    const Mark *marks;
    const Graph *graph;
    const Search *search;
    StepGraph *draft;
    Vertex **vertices;    /* By node: the first step from there on. */
    Vertex **loop_starts; /* By node. */
    Position *places;     /* By node: its own, or the last on the way to it. */
    GArray *decisions;
} OutlineBuilder;

static void link_to(Vertex *from, Vertex *to)
{
    g_array_append_vals(from->links, &(Link){.to = to}, 1);
}

static Vertex *target_of(const OutlineBuilder *builder, EdgeId edge)
{
    const NodeId to = builder->graph->edges[edge].to;
    if (!builder->search->retreating[edge])
        return builder->vertices[to];
    if (!builder->loop_starts[to])
        builder->loop_starts[to] = step_graph_add(builder->draft, STEP_LOOP_START, builder->places[to], NULL);
    Vertex *end = step_graph_add(builder->draft, STEP_LOOP_END, builder->places[to], NULL);
    end->next = builder->loop_starts[to];
    return end;
}

static StepKind kind_of(const Mark *mark)
{
    if (!mark->at.file)
        return STEP_HIDDEN;
    if (mark->kind == NOTE_CONDITION || mark->kind == NOTE_SWITCH)
        return STEP_DECISION;
    if (mark->kind == NOTE_RETURN || mark->kind == NOTE_CATCH)
        return mark->kind == NOTE_RETURN ? STEP_RETURN : STEP_CATCH;
    return mark_opens_function(mark) ? STEP_ENTRY : STEP_STATEMENT;
}

static void add_decision(const OutlineBuilder *builder, NodeId node)
{
    const Graph *graph = builder->graph;
    const Mark *mark = &builder->marks[node];
    const Decision decision = decision_new(mark, graph_out_degree(graph, node));
    for (uint32_t i = 0; i < decision.outcome_count; i++)
        decision.outcomes[i] =
            outcome_of(mark, &builder->marks[graph->edges[graph->first_edge[node] + i].to], i, decision.outcome_count);
    builder->vertices[node]->step.decision = builder->decisions->len;
    g_array_append_val(builder->decisions, decision);
}

/* All that the node leads to has been made, but for the heads of loops. */
static void add_node(const OutlineBuilder *builder, NodeId node)
{
    const Mark *mark = &builder->marks[node];
    const StepKind kind = kind_of(mark);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    for (EdgeId edge = builder->graph->first_edge[node]; edge < builder->graph->first_edge[node + 1]; edge++) {
        Vertex *target = target_of(builder, edge);
        if (kind == STEP_DECISION || !g_ptr_array_find(targets, target, NULL))
            g_ptr_array_add(targets, target);
    }
    if (kind == STEP_HIDDEN && targets->len == 1) {
        builder->vertices[node] = targets->pdata[0];
        return;
    }
    Vertex *vertex = builder->vertices[node] = step_graph_add(
        builder->draft, kind == STEP_HIDDEN && !targets->len ? STEP_DEAD_END : kind, builder->places[node], NULL);
    vertex->step.more_lines = kind == STEP_STATEMENT || kind == STEP_DECISION ? mark_more_lines(mark) : 0;
    vertex->step.label = mark->kind == NOTE_LABEL || mark->kind == NOTE_CASE || mark->kind == NOTE_GOTO;
    for (guint i = 0; i < targets->len; i++)
        link_to(vertex, targets->pdata[i]);
    if (kind == STEP_DECISION)
        add_decision(builder, node);
}

static void add_nodes(const OutlineBuilder *builder)
{
    const GArray *order = builder->search->postorder;
    for (guint i = order->len; i--;) {
        const NodeId node = g_array_index(order, NodeId, i);
        builder->places[node] =
            builder->marks[node].at.file ? builder->marks[node].at : builder->places[builder->search->parent[node]];
    }
    for (guint i = 0; i < order->len; i++) {
        const NodeId node = g_array_index(order, NodeId, i);
        add_node(builder, node);
        if (builder->loop_starts[node])
            link_to(builder->loop_starts[node], builder->vertices[node]);
    }
    /* The entry must come first. */
    Vertex *entry = builder->vertices[0], *first = builder->draft->pdata[0];
    g_assert(entry);
    first->id = entry->id;
    entry->id = 0;
    builder->draft->pdata[first->id] = first;
    builder->draft->pdata[0] = entry;
}

static int compare_sources(const void *left, const void *right)
{
    return COMPARE(((const Edge *)left)->from, ((const Edge *)right)->from);
}

static void set_graph(Function *function, const Mark *marks, uint32_t count)
{
    g_array_sort(received.edges, compare_sources); /* It is stable. */
    g_autoptr(Graph) graph = graph_new(count, (const Edge *)received.edges->data, received.edges->len);
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(NodeId));
    for (NodeId node = 0; node < count; node++)
        if (step_is_start(kind_of(&marks[node])))
            g_array_append_val(roots, node);
    g_autoptr(Search) search = search_new(graph, (const NodeId *)roots->data, roots->len);
    g_autoptr(GPtrArray) draft = step_graph_new();
    g_autofree Vertex **vertices = g_new0(Vertex *, count), **loop_starts = g_new0(Vertex *, count);
    g_autofree Position *places = g_new0(Position, count);
    GArray *decisions = g_array_new(false, false, sizeof(Decision));
    add_nodes(&(OutlineBuilder){marks, graph, search, draft, vertices, loop_starts, places, decisions});
    g_free(function_set_graph(function, draft));
    decisions_take(function, decisions, NULL);
}

/* It must differ from that of each overload, and lcov's format ends a name at a comma. */
static const char *symbol_for(const char *short_name, const Mark *mark)
{
    g_autofree char *symbol = g_strdup_printf("%s@%u:%u", short_name, mark->at.line, mark->at.column);
    return intern(g_strdelimit(symbol, ",", ';'));
}

void hook_outline_end(const char *name, const char *short_name, bool is_template)
{
    const Mark *marks = (const Mark *)received.marks->data;
    Function *function = g_new(Function, 1);
    *function = (Function){
        .symbol = name ? symbol_for(short_name, marks) : marks->second,
        .name = name ? intern(name) : symbol_name(marks->second, true),
        .short_name = name ? intern(short_name) : symbol_name(marks->second, false),
        .is_template = is_template,
        .scheme.mode = MODE_OUTLINE,
    };
    set_graph(function, marks, received.marks->len);
    function_set_identity(function, marks);
    g_ptr_array_add(received.functions, function);
    g_array_set_size(received.marks, 0);
    g_array_set_size(received.edges, 0);
}

GPtrArray *outlines_take(const Unit *compiled)
{
    GPtrArray *units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    g_autoptr(GHashTable) by_file = g_hash_table_new(NULL, NULL),
                          definitions = g_hash_table_new(function_hash_definition, functions_share_definition);
    for (guint i = 0; i < compiled->functions->len; i++)
        g_hash_table_add(definitions, compiled->functions->pdata[i]);
    for (guint i = 0; received.functions && i < received.functions->len; i++) {
        Function *outline = received.functions->pdata[i];
        if (outline->at.file == source_main_file() && !outline->is_template &&
            g_hash_table_contains(definitions, outline)) {
            function_free(outline);
            continue;
        }
        if (!g_hash_table_contains(by_file, outline->at.file)) {
            g_ptr_array_add(units, unit_new());
            g_hash_table_insert(by_file, (void *)outline->at.file, units->pdata[units->len - 1]);
        }
        g_ptr_array_add(((Unit *)g_hash_table_lookup(by_file, outline->at.file))->functions, outline);
    }
    if (received.functions)
        g_ptr_array_set_size(received.functions, 0);
    return units;
}
