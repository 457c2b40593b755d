#include "llvm/source/outline.h"

#include "model/intern.h"
#include "llvm/source/decisions.h"
#include "llvm/source/idioms.h"
#include "llvm/source/path_graph.h"
#include "llvm/source_files.h"

static struct {
    GArray *marks; /* Of Mark, by node. One that only joins or forks has no file. */
    GArray *edges;
    GPtrArray *functions; /* Those that are complete. */
} received;

uint32_t hook_outline_node(const char *file, const char *note)
{
    if (!received.marks) {
        received.marks = g_array_new(false, false, sizeof(Mark));
        received.edges = g_array_new(false, false, sizeof(Edge));
        received.functions = g_ptr_array_new();
    }
    Mark mark = {0};
    mark_parse(&mark, note, file);
    return g_array_append_val(received.marks, mark)->len - 1;
}

void hook_outline_edge(uint32_t from, uint32_t to)
{
    g_array_append_vals(received.edges, &(Edge){from, to}, 1);
}

typedef struct {
    const Mark *marks;
    const Graph *graph;
    const Search *search;
    Sketch *sketch;
    Vertex **vertices;    /* By node: the first step from there on. */
    Vertex **loop_starts; /* By node. */
    Position *places;     /* By node: its own, or the last on the way to it. */
    GArray *decisions;
} Drawing;

static void link_to(Vertex *from, Vertex *to)
{
    g_array_append_vals(from->links, &(Link){.to = to}, 1);
}

static Vertex *target_of(const Drawing *drawing, EdgeId edge)
{
    const NodeId to = drawing->graph->edges[edge].to;
    if (!drawing->search->retreating[edge])
        return drawing->vertices[to];
    if (!drawing->loop_starts[to])
        drawing->loop_starts[to] = sketch_add(drawing->sketch, STEP_LOOP_START, drawing->places[to], NULL);
    Vertex *end = sketch_add(drawing->sketch, STEP_LOOP_END, drawing->places[to], NULL);
    end->next = drawing->loop_starts[to];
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

static void add_decision(const Drawing *drawing, NodeId node)
{
    const Graph *graph = drawing->graph;
    const Mark *mark = &drawing->marks[node];
    const Decision decision = decision_new(mark, graph_out_degree(graph, node));
    for (uint32_t i = 0; i < decision.outcome_count; i++)
        decision.outcomes[i] =
            outcome_of(mark, &drawing->marks[graph->edges[graph->first_edge[node] + i].to], i, decision.outcome_count);
    drawing->vertices[node]->step.decision = drawing->decisions->len;
    g_array_append_val(drawing->decisions, decision);
}

/* All that the node leads to has been drawn, but for the heads of loops. */
static void draw_node(const Drawing *drawing, NodeId node)
{
    const Mark *mark = &drawing->marks[node];
    const StepKind kind = kind_of(mark);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    for (EdgeId edge = drawing->graph->first_edge[node]; edge < drawing->graph->first_edge[node + 1]; edge++) {
        Vertex *target = target_of(drawing, edge);
        if (kind == STEP_DECISION || !g_ptr_array_find(targets, target, NULL))
            g_ptr_array_add(targets, target);
    }
    if (kind == STEP_HIDDEN && targets->len == 1) {
        drawing->vertices[node] = targets->pdata[0];
        return;
    }
    Vertex *vertex = drawing->vertices[node] = sketch_add(
        drawing->sketch, kind == STEP_HIDDEN && !targets->len ? STEP_DEAD_END : kind, drawing->places[node], NULL);
    vertex->step.more_lines = kind == STEP_STATEMENT || kind == STEP_DECISION ? mark_more_lines(mark) : 0;
    vertex->step.label = mark->kind == NOTE_LABEL || mark->kind == NOTE_CASE || mark->kind == NOTE_GOTO;
    for (guint i = 0; i < targets->len; i++)
        link_to(vertex, targets->pdata[i]);
    if (kind == STEP_DECISION)
        add_decision(drawing, node);
}

static void draw(const Drawing *drawing)
{
    const GArray *order = drawing->search->postorder;
    for (guint i = order->len; i--;) {
        const NodeId node = g_array_index(order, NodeId, i);
        drawing->places[node] =
            drawing->marks[node].at.file ? drawing->marks[node].at : drawing->places[drawing->search->parent[node]];
    }
    for (guint i = 0; i < order->len; i++) {
        const NodeId node = g_array_index(order, NodeId, i);
        draw_node(drawing, node);
        if (drawing->loop_starts[node])
            link_to(drawing->loop_starts[node], drawing->vertices[node]);
    }
    /* The entry must come first. */
    Vertex *entry = drawing->vertices[0], *first = drawing->sketch->pdata[0];
    first->id = entry->id;
    entry->id = 0;
    drawing->sketch->pdata[first->id] = first;
    drawing->sketch->pdata[0] = entry;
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
    g_autoptr(GPtrArray) sketch = sketch_new_empty();
    g_autofree Vertex **vertices = g_new0(Vertex *, count), **loop_starts = g_new0(Vertex *, count);
    g_autofree Position *places = g_new0(Position, count);
    GArray *decisions = g_array_new(false, false, sizeof(Decision));
    draw(&(Drawing){marks, graph, search, sketch, vertices, loop_starts, places, decisions});
    g_free(function_set_graph(function, sketch));
    decisions_take(function, decisions);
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
        .name = name ? intern(name) : source_name(marks->second, true),
        .short_name = name ? intern(short_name) : source_name(marks->second, false),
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
