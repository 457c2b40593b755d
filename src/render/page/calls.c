#include "render/page/calls.h"

#include "model/map/metrics.h"
#include "render/call_words.h"
#include "render/words.h"

enum { MOST_ARCS = 50, MOST_FUNCTIONS = 50 };

static const double least_share = 0.0002;

static Json *json_frame(SampledFrame frame)
{
    Json *object = json_object_new_object();
    json_set(object, "name", json_take_text(frame_title(frame)));
    json_set(object, "link", frame.profiled ? json_take_text(profiled_link(frame.profiled)) : NULL);
    return object;
}

static void set_share(Json *object, const char *key, const CallGraph *graph, double amount)
{
    g_autofree char *digits = g_strdup_printf("%.5g", amount / MAX(graph->sampling.amount, 1));
    json_set(object, key, graph->sampling.samples ? json_object_new_double_s(0, digits) : NULL);
}

static Json *json_arcs(const CallGraph *graph, const GPtrArray *arcs, bool names_callers, uint64_t unnamed)
{
    Json *object = json_object_new_object(), *listed = json_object_new_array();
    for (guint i = 0; i < MIN(arcs->len, MOST_ARCS); i++) {
        const CallArc *arc = arcs->pdata[i];
        Json *other = json_frame((names_callers ? arc->caller : arc->callee)->frame);
        json_set(other, "calls", arc->is_counted ? json_take_text(grouped(arc->calls)) : NULL);
        set_share(other, "total", graph, arc->total);
        json_object_array_add(listed, other);
    }
    json_set(object, "arcs", listed);
    json_set_number(object, "count", arcs->len);
    json_set_number(object, "unnamed", unnamed);
    return object;
}

Json *page_calls_of(const CallGraph *graph, const CallGraphNode *node)
{
    if (!node)
        return NULL;
    Json *object = json_object_new_object();
    set_share(object, "self", graph, node->self);
    set_share(object, "total", graph, node->total);
    json_set(object, "callers", json_arcs(graph, node->callers, true, node->unnamed_calls));
    json_set(object, "callees", json_arcs(graph, node->callees, false, node->pointer_calls));
    return object;
}

static Json *json_boxes(const CallGraph *graph, const GArray *tree)
{
    const CallTreeNode *nodes = (const CallTreeNode *)tree->data;
    g_autofree guint *numbers = g_new0(guint, tree->len);
    Json *boxes = json_object_new_array();
    for (guint i = 0; i < tree->len; i++) {
        if (i && nodes[i].total < nodes[0].total * least_share)
            continue;
        numbers[i] = (guint)json_object_array_length(boxes);
        Json *box = json_frame(nodes[i].frame);
        json_set(box, "name", i ? json_take_text(call_node_title(&nodes[i])) : json_text("all"));
        json_set_number(box, "parent", numbers[nodes[i].parent]);
        json_set(box, "amount", json_take_text(amount_text(nodes[i].total, graph->by)));
        set_share(box, "total", graph, nodes[i].total);
        if (nodes[i].counted)
            json_set(box, "path", json_take_text(path_id(&nodes[i].counted->path)));
        json_object_array_add(boxes, box);
    }
    return boxes;
}

Json *page_flames(const Project *project, const GPtrArray *functions, const CallGraph *graph)
{
    if (!graph->sampling.samples)
        return NULL;
    g_autoptr(GArray) tree = call_tree_of(project, functions, graph->by);
    Json *object = json_object_new_object(), *hottest = json_object_new_array();
    for (guint i = 0; i < MIN(graph->routines->len, MOST_FUNCTIONS); i++) {
        const CallGraphNode *node = graph->routines->pdata[i];
        if (!node->self_samples)
            break;
        Json *row = json_frame(node->frame);
        json_set(row, "calls", node->calls ? json_take_text(grouped(node->calls)) : NULL);
        set_share(row, "self", graph, node->self);
        set_share(row, "total", graph, node->total);
        json_set(row, "caller",
                 node->callers->len ? json_frame(((const CallArc *)node->callers->pdata[0])->caller->frame) : NULL);
        json_object_array_add(hottest, row);
    }
    json_set(object, "by", json_text(metric_names[graph->by]));
    json_set(object, "summary", json_take_text(sampling_text(&graph->sampling, graph->by)));
    json_set(object, "boxes", json_boxes(graph, tree));
    json_set(object, "hottest", hottest);
    return object;
}
