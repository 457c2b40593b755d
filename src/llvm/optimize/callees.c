#include "llvm/optimize/callees.h"

#include "abi/probe.h"
#include "base/cxx_names.h"
#include "mapping/options.h"
#include "llvm/optimize/body.h"
#include "llvm/source/steps.h"

#define SITE_TAG "footpath-site"

/* As in LLVM's own promotion. */
enum { MOST_PROMOTED = 3 };
#define LEAST_SHARE_OF_REST 0.3

void callees_tag_calls(const SourceGraph *source)
{
    for (NodeId node = 0; node < source->function->graph->node_count; node++) {
        const Vertex *vertex = source->vertices[node];
        if (!vertex_calls_pointer(vertex))
            continue;
        g_autofree char *site = g_strdup_printf("%u", source->function->steps[node].site);
        set_tag(vertex->anchor, SITE_TAG, site);
    }
}

GHashTable *callees_of(LLVMModuleRef module)
{
    GHashTable *callees = g_hash_table_new(NULL, NULL);
    for (EACH_FUNCTION(function, module))
        if (!LLVMIsDeclaration(function))
            g_hash_table_insert(callees, GSIZE_TO_POINTER(callee_id(name_of(function))), function);
    return callees;
}

static int commonest_first(const void *left, const void *right)
{
    return COMPARE(((const Count *)right)->count, ((const Count *)left)->count);
}

static Counts *targets_at(const Counts *all, NodeId site)
{
    Counts *targets = counts_new();
    for (guint i = 0; all && i < all->len; i++)
        if (g_array_index(all, Count, i).site == site)
            g_array_append_val(targets, g_array_index(all, Count, i));
    g_array_sort(targets, commonest_first);
    return targets;
}

void callees_note_sizes(LLVMValueRef function, const GuideRecord *record)
{
    g_autoptr(GArray) sizes = targets_at(record->profiled->sizes, SIZES_SITE);
    g_autoptr(GPtrArray) calls = sized_calls_in(function);
    g_autoptr(GPtrArray) by_call = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (by_call->len < calls->len)
        g_ptr_array_add(by_call, g_array_new(false, false, sizeof(SizeCount)));
    for (guint i = 0; i < sizes->len; i++) {
        const Count *size = &g_array_index(sizes, Count, i);
        if (size->callee >> SIZE_BITS < calls->len)
            g_array_append_vals(by_call->pdata[size->callee >> SIZE_BITS],
                                &(SizeCount){size->callee & ANY_OTHER_SIZE, size->count}, 1);
    }
    for (guint i = 0; i < calls->len; i++) {
        const GArray *own = by_call->pdata[i];
        if (own->len)
            shim_set_sizes(calls->pdata[i], (const SizeCount *)own->data, own->len);
    }
}

/* It would be inlined even into a caller that lacks its instructions. */
static bool must_stay_apart(LLVMValueRef call, LLVMValueRef callee)
{
    LLVMValueRef caller = parent_function(call);
    return (has_attribute(callee, "alwaysinline") || has_attribute(call, "alwaysinline")) &&
           g_strcmp0(tag_of(caller, "target-features"), tag_of(callee, "target-features"));
}

static void promote(LLVMValueRef call, const Counts *targets, GHashTable *callees)
{
    uint64_t total = 0;
    for (guint i = 0; i < targets->len; i++)
        total += g_array_index(targets, Count, i).count;
    uint64_t rest = total;
    for (guint i = 0, promoted = 0; i < targets->len && promoted < MOST_PROMOTED; i++) {
        const Count *target = &g_array_index(targets, Count, i);
        LLVMValueRef callee = g_hash_table_lookup(callees, GSIZE_TO_POINTER(target->callee));
        if (!callee || must_stay_apart(call, callee) || (double)target->count < LEAST_SHARE_OF_REST * (double)rest ||
            !shim_promote_call(call, callee, target->count, rest))
            continue;
        remark(call, TECHNIQUE_CALLEES, true, "%.0f%% of these calls go to %s, which is now called directly",
               100 * (double)target->count / (double)total, symbol_name(name_of(callee), false));
        rest -= target->count;
        promoted++;
    }
    if (rest == total)
        remark(call, TECHNIQUE_CALLEES, false, "this hot call stays indirect: %s",
               total ? "none of this file's functions gets 30% of the calls" : "train with --footpath-callees");
}

void callees_promote(LLVMValueRef function, const GuideRecord *record, GHashTable *callees, Thresholds thresholds)
{
    g_autoptr(GPtrArray) calls = calls_in(function);
    for (guint i = 0; i < calls->len; i++) {
        LLVMValueRef call = calls->pdata[i];
        const char *tag = tag_of(call, SITE_TAG);
        if (!tag)
            continue;
        const NodeId site = (NodeId)strtoul(tag, NULL, 10);
        g_autoptr(GArray) targets = targets_at(record->profiled->callees, site);
        remove_tag(call, SITE_TAG);
        if (options_use(TECHNIQUE_CALLEES) && !callee_of(call) && !has_attribute(function, "optsize") &&
            record->edge_counts.steps[site] > thresholds.cold)
            promote(call, targets, callees);
    }
}
