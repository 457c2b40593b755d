/* Stacks for flame-graph tools: frames between semicolons, and then microseconds, or a number of events. */
#include "render/call_words.h"
#include "render/export/formats.h"

#include <math.h>

GBytes *folded_export(const ExportInput *input, GError **error)
{
    Metric by = 0;
    while (by < METRIC_COUNT && !input->project->sampling[by].was_sampled)
        by++;
    if (by == METRIC_COUNT) {
        fail(error, "the data has no samples, and so no stacks\nRecord some with footpath run --time.");
        return NULL;
    }
    if (input->project->sampling[by].samples < FEWEST_SAMPLES)
        g_ptr_array_add(input->notes, g_strdup("the run was too short: these stacks rest on few samples"));
    g_autoptr(GArray) tree = call_tree_of(input->project, input->functions, by);
    const CallTreeNode *nodes = (const CallTreeNode *)tree->data;
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    GString *text = g_string_new("");
    for (guint i = 0; i < tree->len; i++) {
        g_ptr_array_add(titles, g_strdelimit(call_node_title(&nodes[i]), ";", ','));
        const double value = round(nodes[i].self / (by == METRIC_TIME ? 1000 : 1));
        for (guint at = i; at && value > 0; at = nodes[at].parent)
            g_ptr_array_add(stack, titles->pdata[at]);
        while (stack->len) {
            g_string_append(text, g_ptr_array_steal_index(stack, stack->len - 1));
            g_string_append_printf(text, stack->len ? ";" : " %.0f\n", value);
        }
    }
    return g_string_free_to_bytes(text);
}
