/* LLVM's sample profile, in its text form, for clang -fprofile-sample-use. */
#include "model/project/edge_counts.h"
#include "render/export/formats.h"

#include <inttypes.h>

/* Lines count from the function's own, in 16 bits. */
enum { MOST_LINES = 1 << 16 };

/*
 * clang takes a line without a discriminator to mean its first block, and works out the others from their neighbours.
 * So a line gets the count of its first step, with that of any copies of that step.
 */
static uint64_t *count_lines(const FunctionProfile *profiled, uint32_t length, bool *has_code)
{
    const Function *function = profiled->function;
    g_auto(EdgeCounts) edge_counts = edge_counts_of(profiled);
    g_autofree NodeId *sites = g_new0(NodeId, length);
    uint64_t *counts = g_new0(uint64_t, length);
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        const Step *step = &function->steps[node];
        const uint32_t offset = step->at.line - function->at.line;
        if (!step_is_code(step->kind) || step->at.file != function->at.file || offset >= length)
            continue;
        sites[offset] = has_code[offset] ? sites[offset] : step->site;
        has_code[offset] = true;
        counts[offset] += sites[offset] == step->site ? edge_counts.steps[node] : 0;
    }
    return counts;
}

static void add_function(GString *text, const FunctionProfile *profiled)
{
    const Function *function = profiled->function;
    const uint32_t length = MIN(function->end_line - function->at.line, MOST_LINES - 1) + 1;
    g_autofree bool *has_code = g_new0(bool, length);
    g_autofree uint64_t *counts = count_lines(profiled, length, has_code);
    uint64_t total = 0;
    for (uint32_t offset = 0; offset < length; offset++)
        total += counts[offset];
    g_string_append_printf(text, "%s:%" PRIu64 ":%" PRIu64 "\n", function->symbol, total, profiled->calls);
    for (uint32_t offset = 0; offset < length; offset++)
        if (has_code[offset])
            g_string_append_printf(text, " %u: %" PRIu64 "\n", offset, counts[offset]);
}

static GBytes *llvm_samples_of(const GPtrArray *functions)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        if (profiled_has_run(profiled) && profiled->function->at.line)
            add_function(text, profiled);
    }
    return g_string_free_to_bytes(text);
}

GBytes *llvm_export(const ExportInput *input, GError **error G_GNUC_UNUSED)
{
    return llvm_samples_of(input->functions);
}
