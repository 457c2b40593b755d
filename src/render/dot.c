#include "render/dot.h"

#include "render/text.h"

enum { MOST_LINES_IN_BOX = 5, WIDEST_LINE = 56 };

#define PATH_COLOUR "\"#c2410c\""

typedef struct {
    const Function *function;
    const Traffic *traffic;
    const GPtrArray *lines;
    NodeId *box; /* By node: the first node of its box. */
    bool *edge_on_path;
    bool *box_on_path;
    bool *drawn; /* By box. */
    GString *text;
} Drawing;

/* A label may hold entities as well as escapes. */
static void append_escaped(GString *label, const char *text)
{
    g_autofree char *safe = printable_within(text, WIDEST_LINE);
    for (const char *at = safe; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(label, '\\');
        g_string_append_c(label, *at);
        if (*at == '&')
            g_string_append(label, "amp;");
    }
}

static NodeId successor(const Graph *graph, NodeId node)
{
    return graph->edges[graph->first_edge[node]].to;
}

/* The ends of a loop's turns and of cuts are not drawn: edges to them lead on to where the next path starts. */
static NodeId target_of(const Function *function, EdgeId edge)
{
    const NodeId to = function->graph->edges[edge].to;
    const Step *step = &function->steps[to];
    return step->kind == STEP_LOOP_END || step->kind == STEP_CUT_END ? successor(function->graph, step->next) : to;
}

static bool is_passed_over(StepKind kind)
{
    return kind == STEP_LOOP_START || kind == STEP_CUT_START || kind == STEP_LOOP_END || kind == STEP_CUT_END;
}

static guint assign_boxes(const Drawing *drawing)
{
    const Graph *graph = drawing->function->graph;
    guint count = 0;
    for (NodeId node = 0; node < graph->node_count; node++)
        drawing->box[node] = node;
    for (NodeId node = 0; node < graph->node_count; node++) {
        const StepKind kind = drawing->function->steps[node].kind;
        count += drawing->drawn[node] = drawing->box[node] == node && !is_passed_over(kind);
        if (graph_out_degree(graph, node) != 1 || is_passed_over(kind) || step_has_decision(kind))
            continue;
        const NodeId next = successor(graph, node);
        if (graph->in_degree[next] == 1 && !is_passed_over(drawing->function->steps[next].kind))
            drawing->box[next] = drawing->box[node];
    }
    return count;
}

static void append_step(const Drawing *drawing, const Step *step, GString *label)
{
    if (step->kind == STEP_ENTRY || step->kind == STEP_RETURN || step->kind == STEP_DEAD_END) {
        append_escaped(label, step->kind == STEP_ENTRY    ? drawing->function->name
                              : step->kind == STEP_RETURN ? "(returns)"
                                                          : "(does not return)");
    } else if (step_has_decision(step->kind)) {
        g_string_append_printf(label, "%u  ", step->at.line);
        append_escaped(label, drawing->function->decisions[step->decision].text);
        g_string_append(label, " ?");
    } else {
        const bool has_text =
            drawing->lines && step->at.file == drawing->function->at.file && step->at.line - 1 < drawing->lines->len;
        const char *line = has_text ? drawing->lines->pdata[step->at.line - 1] : "";
        g_string_append_printf(label, "%u  ", step->at.line);
        append_escaped(label, line + strspn(line, " \t"));
    }
    g_string_append(label, "\\l");
}

/* Returns the box's last node. A decision stands for the line that it is on. */
static NodeId append_label(const Drawing *drawing, NodeId box, GString *label)
{
    const Graph *graph = drawing->function->graph;
    const Step *steps = drawing->function->steps;
    NodeId last = box;
    while (graph_out_degree(graph, last) == 1 && drawing->box[successor(graph, last)] == box)
        last = successor(graph, last);
    uint32_t line = 0, shown = 0;
    for (NodeId node = box; node != last; node = successor(graph, node)) {
        const bool repeats = steps[node].at.line == line ||
                             (step_has_decision(steps[last].kind) && steps[node].at.line == steps[last].at.line);
        if (node && repeats)
            continue;
        line = node ? steps[node].at.line : 0;
        if (++shown < MOST_LINES_IN_BOX)
            append_step(drawing, &steps[node], label);
        else if (shown == MOST_LINES_IN_BOX)
            g_string_append(label, "…\\l");
    }
    if (steps[last].at.line != line || step_has_decision(steps[last].kind) || step_is_end(steps[last].kind))
        append_step(drawing, &steps[last], label);
    return last;
}

static const char *style_of(bool on_path, uint64_t count)
{
    if (on_path)
        return ", penwidth=2.5, color=" PATH_COLOUR;
    return count ? "" : ", style=dashed, color=gray55, fontcolor=gray45";
}

static void draw_edge(const Drawing *drawing, NodeId box, EdgeId edge)
{
    const Function *function = drawing->function;
    const Step *from = &function->steps[function->graph->edges[edge].from],
               *to = &function->steps[function->graph->edges[edge].to];
    const NodeId target = drawing->box[target_of(function, edge)];
    if (!drawing->drawn[target])
        return;
    g_string_append_printf(drawing->text, "  n%u -> n%u [label=\" ", box, target);
    if (step_has_decision(from->kind)) {
        g_autofree char *outcome =
            outcome_text(&function->decisions[from->decision].outcomes[function_outcome(function, edge)]);
        append_escaped(drawing->text, outcome);
        g_string_append(drawing->text, ": ");
    }
    g_autofree char *count = grouped(drawing->traffic->edges[edge]);
    g_string_append_printf(drawing->text, "%s%s\"%s];\n", count,
                           to->kind == STEP_LOOP_END  ? " (next turn)"
                           : to->kind == STEP_CUT_END ? " (cut)"
                                                      : "",
                           style_of(drawing->edge_on_path[edge], drawing->traffic->edges[edge]));
}

static void draw_box(const Drawing *drawing, NodeId box)
{
    g_string_append_printf(drawing->text, "  n%u [label=\"", box);
    const NodeId last = append_label(drawing, box, drawing->text);
    g_string_append_printf(drawing->text, "\"%s%s];\n",
                           drawing->box_on_path[box] ? ", style=filled, fillcolor=\"#ffedd5\"" : "",
                           style_of(drawing->box_on_path[box], drawing->traffic->steps[box]));
    for (EdgeId edge = drawing->function->graph->first_edge[last];
         edge < drawing->function->graph->first_edge[last + 1]; edge++)
        draw_edge(drawing, box, edge);
}

static void mark_path(const Drawing *drawing, const Path *path)
{
    drawing->box_on_path[drawing->box[path->first]] = true;
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, i);
        drawing->edge_on_path[edge] = true;
        drawing->box_on_path[drawing->box[drawing->function->graph->edges[edge].to]] = true;
    }
}

/* Keeps the path's boxes, and the other side of its two-way branches. */
static guint keep_near_path(const Drawing *drawing)
{
    const Graph *graph = drawing->function->graph;
    for (NodeId node = 0; node < graph->node_count; node++)
        drawing->drawn[node] &= drawing->box_on_path[node];
    for (EdgeId edge = 0; edge < graph->edge_count; edge++) {
        const NodeId from = graph->edges[edge].from;
        if (drawing->box_on_path[drawing->box[from]] &&
            (drawing->edge_on_path[edge] || graph_out_degree(graph, from) == 2))
            drawing->drawn[drawing->box[target_of(drawing->function, edge)]] = true;
    }
    guint count = 0;
    for (NodeId node = 0; node < graph->node_count; node++)
        count += drawing->drawn[node];
    return count;
}

char *dot_of_function(const Function *function, const Traffic *traffic, const Path *shown, const GPtrArray *lines)
{
    const Graph *graph = function->graph;
    g_autofree NodeId *box = g_new(NodeId, graph->node_count);
    g_autofree bool *edge_on_path = g_new0(bool, graph->edge_count), *box_on_path = g_new0(bool, graph->node_count);
    g_autofree bool *drawn = g_new0(bool, graph->node_count);
    Drawing drawing = {function, traffic, lines, box, edge_on_path, box_on_path, drawn, NULL};
    const bool is_partial = assign_boxes(&drawing) > MOST_BOXES;
    if (shown)
        mark_path(&drawing, shown);
    if (is_partial && (!shown || keep_near_path(&drawing) > MOST_BOXES))
        return NULL;

    drawing.text =
        g_string_new("digraph paths {\n  graph [fontname=sans, labelloc=t];\n"
                     "  node [shape=box, fontname=monospace, fontsize=11];\n  edge [fontname=sans, fontsize=10];\n");
    if (is_partial)
        g_string_append(drawing.text,
                        "  label=\"The function is large: only this path and the branches off it are drawn.\";\n");
    for (NodeId node = 0; node < graph->node_count; node++)
        if (drawn[node])
            draw_box(&drawing, node);
    return g_string_free(g_string_append(drawing.text, "}\n"), false);
}
