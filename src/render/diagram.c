#include "render/diagram.h"

#include "render/words.h"

enum { MOST_LINES_IN_BOX = 5, WIDEST_LINE = 56 };

static NodeId successor(const Graph *graph, NodeId node)
{
    return graph->edges[graph->first_edge[node]].to;
}

static bool is_passed_over(StepKind kind)
{
    return kind == STEP_LOOP_START || kind == STEP_CUT_START || kind == STEP_LOOP_END || kind == STEP_CUT_END;
}

/* The node that shares this one's box and follows it; or NO_NODE. */
static NodeId next_in_box(const Function *function, NodeId node)
{
    const Graph *graph = function->graph;
    if (graph_out_degree(graph, node) != 1 || step_has_decision(function->steps[node].kind))
        return NO_NODE;
    const NodeId next = successor(graph, node);
    return graph->in_degree[next] == 1 && !is_passed_over(function->steps[next].kind) ? next : NO_NODE;
}

static char *step_label(const Function *function, const Step *step, const FunctionSource *source, bool is_whole)
{
    if (step->kind == STEP_ENTRY || step->kind == STEP_RETURN || step->kind == STEP_DEAD_END)
        return printable_within(step->kind == STEP_ENTRY    ? function->name
                                : step->kind == STEP_RETURN ? "(returns)"
                                                            : "(does not return)",
                                WIDEST_LINE);
    const bool decides = step_has_decision(step->kind);
    const char *text = decides ? function->decisions[step->decision].text : function_source_text(source, step->at);
    g_autofree char *shown =
        printable_within(text + strspn(text, " \t"), decides && is_whole ? G_MAXUINT : WIDEST_LINE);
    g_autofree char *file = other_file_text(function, step->at);
    return g_strdup_printf("%u%s%s%s%s", step->at.line, *shown ? "  " : "", shown, decides ? " ?" : "", file);
}

/* Steps without a line share one, whatever their files. */
static bool share_line(Position left, Position right)
{
    return is_same_line(left, right) || (!left.line && !right.line);
}

/* A decision stands for the line that it is on. */
static GPtrArray *box_label(const Function *function, NodeId first, NodeId last, const FunctionSource *source,
                            bool is_whole)
{
    const Step *steps = function->steps;
    GPtrArray *label = g_ptr_array_new_with_free_func(g_free);
    Position said = {0};
    for (NodeId node = first; node != last; node = successor(function->graph, node)) {
        const bool repeats = share_line(steps[node].at, said) ||
                             (step_has_decision(steps[last].kind) && share_line(steps[node].at, steps[last].at));
        if (node && repeats)
            continue;
        said = node ? steps[node].at : said;
        if (label->len < MOST_LINES_IN_BOX)
            g_ptr_array_add(label, label->len + 1 < MOST_LINES_IN_BOX
                                       ? step_label(function, &steps[node], source, is_whole)
                                       : g_strdup("…"));
    }
    if (!label->len || !share_line(steps[last].at, said) || step_has_decision(steps[last].kind) ||
        step_is_end(steps[last].kind))
        g_ptr_array_add(label, step_label(function, &steps[last], source, is_whole));
    return label;
}

static void add_boxes(Diagram *diagram, const Function *function, const FunctionSource *source, bool is_whole)
{
    g_autofree bool *is_boxed = g_new0(bool, function->graph->node_count);
    for (NodeId first = 0; first < function->graph->node_count; first++) {
        if (is_boxed[first] || is_passed_over(function->steps[first].kind))
            continue;
        NodeId last = first;
        for (NodeId node = first; node != NO_NODE; node = next_in_box(function, node)) {
            is_boxed[last = node] = true;
            diagram->box_of[node] = diagram->boxes->len;
        }
        g_array_append_vals(diagram->boxes, &(Box){first, box_label(function, first, last, source, is_whole)}, 1);
    }
}

/* A start is in the box that follows it, and an end in that of its next start. */
static void place_the_rest(const Diagram *diagram, const Function *function)
{
    const Graph *graph = function->graph;
    for (int pass = 0; pass < 2; pass++) {
        for (NodeId node = graph->node_count; node--;) {
            const Step *step = &function->steps[node];
            if (is_passed_over(step->kind))
                diagram->box_of[node] = diagram->box_of[step_is_end(step->kind) ? step->next : successor(graph, node)];
        }
    }
}

static void add_arrows(Diagram *diagram, const Function *function)
{
    for (EdgeId id = 0; id < function->graph->edge_count; id++) {
        const Edge edge = function->graph->edges[id];
        const Step *from = &function->steps[edge.from];
        if (is_passed_over(from->kind) || next_in_box(function, edge.from) != NO_NODE)
            continue;
        const Arrow arrow = {diagram->box_of[edge.from], diagram->box_of[edge.to], id, function->steps[edge.to].kind,
                             step_has_decision(from->kind) ? outcome_text(function_choice(function, id).outcome)
                                                           : NULL};
        g_array_append_val(diagram->arrows, arrow);
    }
}

Diagram diagram_of(const Function *function, const FunctionSource *source, bool keeps_decisions_whole)
{
    Diagram diagram = {g_array_new(false, false, sizeof(Box)), g_array_new(false, false, sizeof(Arrow)),
                       g_new0(guint, function->graph->node_count)};
    add_boxes(&diagram, function, source, keeps_decisions_whole);
    place_the_rest(&diagram, function);
    add_arrows(&diagram, function);
    return diagram;
}

void diagram_clear(Diagram *diagram)
{
    for (guint i = 0; i < diagram->boxes->len; i++)
        g_ptr_array_unref(g_array_index(diagram->boxes, Box, i).label);
    for (guint i = 0; i < diagram->arrows->len; i++)
        g_free(g_array_index(diagram->arrows, Arrow, i).outcome);
    g_array_unref(diagram->boxes);
    g_array_unref(diagram->arrows);
    g_free(diagram->box_of);
}

bool *diagram_boxes_on(const Diagram *diagram, const Path *path)
{
    bool *flags = g_new0(bool, diagram->boxes->len);
    flags[diagram->box_of[path->first]] = true;
    for (guint i = 0; i < path->edges->len; i++) {
        const NodeId to = path->function->graph->edges[g_array_index(path->edges, EdgeId, i)].to;
        flags[diagram->box_of[to]] |= !is_passed_over(path->function->steps[to].kind);
    }
    return flags;
}

bool *diagram_arrows_on(const Diagram *diagram, const Path *path)
{
    bool *flags = g_new0(bool, diagram->arrows->len + 1);
    for (guint arrow = 0, i = 0; arrow < diagram->arrows->len && i < path->edges->len;) {
        const EdgeId drawn = g_array_index(diagram->arrows, Arrow, arrow).edge,
                     taken = g_array_index(path->edges, EdgeId, i);
        flags[arrow] = drawn == taken;
        arrow += drawn <= taken;
        i += taken <= drawn;
    }
    return flags;
}
