#include "llvm/optimize/optimize.h"

#include "base/cxx_names.h"
#include "mapping/options.h"
#include "llvm/optimize/callees.h"
#include "llvm/optimize/estimates.h"
#include "llvm/optimize/inlining.h"
#include "llvm/optimize/prices.h"
#include "llvm/optimize/routes.h"
#include "llvm/optimize/transforms.h"
#include "llvm/optimize/weights.h"
#include "llvm/source/idioms.h"

/* The budget of a smaller unit is that of one with so many instructions. */
enum { SMALLEST_UNIT = 5000 };

typedef struct {
    Body *body;
    const GuideRecord *record;
} Job;

static int hottest_first(const void *left, const void *right)
{
    return COMPARE(((const Job *)right)->body->share, ((const Job *)left)->body->share);
}

static int64_t budget_of(LLVMModuleRef module)
{
    uint64_t size = 0;
    for (EACH_FUNCTION(function, module))
        for (EACH_BLOCK(block, function))
            size += size_of_block(block);
    /* About half of them only move variables to and from the stack. */
    return (int64_t)(options_settings()->growth * (double)MAX(size / 2, SMALLEST_UNIT));
}

/* Null if it may be transformed. */
static const char *reason_to_leave(LLVMValueRef function)
{
    g_autoptr(GPtrArray) calls = calls_in(function);
    for (guint i = 0; i < calls->len; i++)
        if (returns_twice(calls->pdata[i]))
            return "it makes a call that may return twice";
    if (is_coroutine(function))
        return "it is a coroutine";
    if (has_attribute(function, "optnone") || has_attribute(function, "optsize"))
        return "it is not compiled for speed";
    if (has_attribute(function, "sanitize_address") || has_attribute(function, "sanitize_memory") ||
        has_attribute(function, "sanitize_thread"))
        return "it is sanitized";
    return NULL;
}

static void transform(Body *body, void *analyses)
{
    static const struct {
        Technique technique;
        HotVisitor *visit;
    } transforms[] = {
        {TECHNIQUE_HYPERBLOCKS, form_hyperblock},   {TECHNIQUE_SEPARATION, separate_paths},
        {TECHNIQUE_CONSTANTS, propagate_constants}, {TECHNIQUE_DEAD_CODE, isolate_dead_code},
        {TECHNIQUE_SUPERBLOCKS, form_superblock},
    };
    const char *reason = reason_to_leave(body->function);
    if (reason) {
        g_autofree char *message =
            g_strdup_printf("%s gets only branch weights: %s", symbol_name(name_of(body->function), false), reason);
        shim_remark(body_terminator(body, 0), "footpath", false, message);
        return;
    }
    shim_make_ssa(body->function, analyses);
    double price = 1;
    for (NodeId node = 0; node < body->graph->node_count; node++)
        price += body->runs[node] * price_of_block(body->blocks[node]);
    body->worth = body->share / price;
    for (size_t i = 0; i < G_N_ELEMENTS(transforms); i++) {
        if (!options_use(transforms[i].technique))
            continue;
        body_visit_hot(body, transforms[i].visit);
        body_verify(body, transforms[i].technique);
    }
}

static GArray *read_jobs(const Ir *ir, GHashTable *graphs, const Guide *guide, UnitLimits *unit)
{
    GArray *jobs = g_array_new(false, false, sizeof(Job));
    for (EACH_FUNCTION(function, ir->module)) {
        const SourceGraph *source = g_hash_table_lookup(graphs, function);
        const GuideRecord *record = source ? guide_find(guide, source->function) : NULL;
        if (!record)
            continue;
        const Job job = {body_new(ir, function), record};
        job.body->share = record->work / MAX(guide_work(guide), 1);
        job.body->unit = unit;
        body_take_profile(job.body, source, record->profiled);
        callees_tag_calls(source);
        if (options_use(TECHNIQUE_SIZES))
            callees_note_sizes(function, record);
        g_array_append_val(jobs, job);
    }
    g_array_sort(jobs, hottest_first);
    return jobs;
}

/* It may take half the budget, so that some is left to use the copies with. */
static void inline_hot_calls(const GArray *jobs, UnitLimits *unit, void *analyses)
{
    const int64_t kept = unit->budget / 2;
    unit->budget -= kept;
    g_autoptr(GHashTable) hot = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < jobs->len; i++) {
        Body *body = g_array_index(jobs, Job, i).body;
        if (body->share >= LEAST_TRANSFORMED_SHARE && !reason_to_leave(body->function)) {
            shim_make_ssa(body->function, analyses);
            g_hash_table_insert(hot, body->function, body);
        }
    }
    for (guint i = 0; i < jobs->len; i++)
        if (!reason_to_leave(g_array_index(jobs, Job, i).body->function))
            inline_in_context(g_array_index(jobs, Job, i).body, hot, analyses);
    unit->budget += kept;
}

void optimize_module(const Ir *ir, GHashTable *graphs, const Guide *guide, void *analyses)
{
    UnitLimits unit = {.budget = budget_of(ir->module)};
    g_autoptr(GArray) jobs = guide && analyses ? read_jobs(ir, graphs, guide, &unit) : NULL;
    g_autoptr(GPtrArray) unprofiled = functions_without_paths(ir->module, graphs);
    g_hash_table_remove_all(graphs);
    if (!jobs)
        return;
    unit.thresholds = weights_summarise(ir->module, guide);
    /* gcov's counters come later, and would miss an inlined copy. */
    if (options_use(TECHNIQUE_CONTEXTS) && !LLVMGetNamedMetadataNumOperands(ir->module, "llvm.gcov"))
        inline_hot_calls(jobs, &unit, analyses);
    g_array_sort(jobs, hottest_first);
    g_autoptr(GHashTable) callees = callees_of(ir->module);
    for (guint i = 0; i < jobs->len; i++) {
        const GuideRecord *record = g_array_index(jobs, Job, i).record;
        g_autoptr(Body) body = g_array_index(jobs, Job, i).body;
        if (body->share >= LEAST_TRANSFORMED_SHARE)
            transform(body, analyses);
        weights_set_entry(body, record);
        weights_set_branches(body);
        sink_dead_code(body);
        callees_promote(body->function, record, callees, unit.thresholds);
        body_verify(body, TECHNIQUE_CALLEES);
        if (body->runs[0] <= 0 || reason_to_leave(body->function))
            continue;
        /*
         * clang joins the ways out of a loop's `a && b` only to branch on the result again. The pass that comes next
         * would undo that without mending the weights, or make selects of `b`.
         */
        shim_thread_jumps(body->function, analyses);
        shim_specialise_sizes(body->function, analyses);
    }
    estimate_entries(ir->module, unprofiled, unit.thresholds);
}
