#include "render/export/dot.h"

#include "render/diagram.h"
#include "render/words.h"

#define PATH_COLOUR "\"#c2410c\""

/* A label may hold entities as well as escapes. */
static void append_escaped(GString *text, const char *printable_text)
{
    for (const char *at = printable_text; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(text, '\\');
        g_string_append_c(text, *at);
        if (*at == '&')
            g_string_append(text, "amp;");
    }
}

static const char *style_of(bool on_path, uint64_t count)
{
    if (on_path)
        return ", penwidth=2.5, color=" PATH_COLOUR;
    return count ? "" : ", style=dashed, color=gray55, fontcolor=gray45";
}

static void draw_arrow(GString *text, const Arrow *arrow, bool on_path, uint64_t count)
{
    g_string_append_printf(text, "  n%u -> n%u [label=\" ", arrow->from, arrow->to);
    append_escaped(text, arrow->outcome ? arrow->outcome : "");
    g_autofree char *times = grouped(count);
    g_string_append_printf(text, "%s%s%s\"%s];\n", arrow->outcome ? ": " : "", times,
                           arrow->passes == STEP_LOOP_END  ? " (next turn)"
                           : arrow->passes == STEP_CUT_END ? " (cut)"
                                                           : "",
                           style_of(on_path, count));
}

static void draw_box(GString *text, guint index, const Box *box, bool on_path, uint64_t count)
{
    g_string_append_printf(text, "  n%u [label=\"", index);
    for (guint i = 0; i < box->label->len; i++) {
        append_escaped(text, box->label->pdata[i]);
        g_string_append(text, "\\l");
    }
    g_string_append_printf(text, "\"%s%s];\n", on_path ? ", style=filled, fillcolor=\"#ffedd5\"" : "",
                           style_of(on_path, count));
}

/* Flags the path's boxes, and the other side of its two-way branches. Returns how many that is. */
static guint keep_near_path(const Function *function, const Diagram *diagram, const bool *boxes_on,
                            const bool *arrows_on, bool *drawn)
{
    memcpy(drawn, boxes_on, diagram->boxes->len * sizeof *drawn);
    for (guint i = 0; i < diagram->arrows->len; i++) {
        const Arrow *arrow = &g_array_index(diagram->arrows, Arrow, i);
        const bool is_two_way = graph_out_degree(function->graph, function->graph->edges[arrow->edge].from) == 2;
        drawn[arrow->to] |= boxes_on[arrow->from] && (arrows_on[i] || is_two_way);
    }
    guint count = 0;
    for (guint i = 0; i < diagram->boxes->len; i++)
        count += drawn[i];
    return count;
}

char *dot_of_function(const Function *function, const EdgeCounts *edge_counts, const Path *shown,
                      const FunctionSource *source)
{
    g_auto(Diagram) diagram = diagram_of(function, source, false);
    const guint box_count = diagram.boxes->len;
    g_autofree bool *boxes_on = shown ? diagram_boxes_on(&diagram, shown) : g_new0(bool, box_count);
    g_autofree bool *arrows_on = shown ? diagram_arrows_on(&diagram, shown) : g_new0(bool, diagram.arrows->len);
    g_autofree bool *drawn = memset(g_new(bool, box_count), true, box_count);
    const bool is_partial = box_count > MOST_BOXES;
    if (is_partial && (!shown || keep_near_path(function, &diagram, boxes_on, arrows_on, drawn) > MOST_BOXES))
        return NULL;

    GString *text =
        g_string_new("digraph paths {\n  graph [fontname=sans, labelloc=t];\n"
                     "  node [shape=box, fontname=monospace, fontsize=11];\n  edge [fontname=sans, fontsize=10];\n");
    if (is_partial)
        g_string_append(text,
                        "  label=\"The function is large: only this path and the branches off it are drawn.\";\n");
    for (guint i = 0; i < box_count; i++) {
        const Box *box = &g_array_index(diagram.boxes, Box, i);
        if (drawn[i])
            draw_box(text, i, box, boxes_on[i], edge_counts->steps[box->first]);
    }
    for (guint i = 0; i < diagram.arrows->len; i++) {
        const Arrow *arrow = &g_array_index(diagram.arrows, Arrow, i);
        if (drawn[arrow->from] && drawn[arrow->to])
            draw_arrow(text, arrow, arrows_on[i], edge_counts->edges[arrow->edge]);
    }
    return g_string_free(g_string_append(text, "}\n"), false);
}
