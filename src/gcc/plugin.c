/* The plugin's passes: once GCC has lowered every function, and once it has inlined them. */
#include "format/map/layout.h"
#include "gcc/code/read_function.h"
#include "gcc/code/walk.h"
#include "gcc/probes/assembly.h"
#include "gcc/probes/insert.h"
#include "gcc/probes/lower.h"
#include "gcc/shim/hooks.h"
#include "gcc/tables/sites.h"
#include "gcc/tables/writer.h"
#include "gcc/unit.h"
#include "mapping/edge_scheme.h"
#include "mapping/front_end.h"
#include "mapping/guidance.h"
#include "mapping/options.h"
#include "mapping/outline.h"
#include "mapping/source_files.h"
#include "mapping/targets.h"

#include <stdio.h>

static LoweredUnit lowered;

void hook_escaped_option(const char *option)
{
    hook_option(g_uri_unescape_string(option, NULL));
}

/* Those that call nothing but each other, and the harmless part of the C library. */
static GHashTable *find_functions_that_stay(void)
{
    GHashTable *stays = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) callers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) leaving = g_ptr_array_new();
    for (EACH_GCC_FUNCTION(function)) {
        g_hash_table_add(stays, function);
        g_hash_table_insert(callers, function, g_ptr_array_new());
    }
    for (EACH_GCC_FUNCTION(function)) {
        gcc_enter_function(function);
        g_autoptr(GPtrArray) calls = statements_of_kind(STATEMENT_CALL);
        for (guint i = 0; i < calls->len; i++) {
            const GccCallee callee = gcc_callee_of(calls->pdata[i]);
            GPtrArray *others = g_hash_table_lookup(callers, callee.function);
            if (others || !(callee.keeps_to_itself || callee.never_returns))
                g_ptr_array_add(others ? others : leaving, function);
        }
    }
    while (leaving->len) {
        GccFunction function = g_ptr_array_steal_index_fast(leaving, leaving->len - 1);
        if (g_hash_table_remove(stays, function))
            g_ptr_array_extend(leaving, g_hash_table_lookup(callers, function), NULL, NULL);
    }
    return stays;
}

static Guide *read_guide(const Unit *unit)
{
    g_autoptr(GError) error = NULL;
    Guide *guide = guidance_read(&error);
    if (error)
        gcc_fail(error->message);
    g_autofree char *names = guide ? guidance_mismatches(guide, unit) : NULL;
    if (names)
        fprintf(stderr, "footpath: note: %s: what does not match the profile %s gets full probes: %s\n",
                gcc_input_file(), options_settings()->profile, names);
    return guide;
}

static bool counts_chords(void)
{
    return mode_info(options_settings()->mode)->counters == COUNTERS_BY_CHORD;
}

static void choose_schemes(const Unit *unit, GHashTable *graphs)
{
    g_autoptr(Guide) guide = read_guide(unit);
    const Mode mode = options_settings()->mode;
    for (EACH_GCC_FUNCTION(function)) {
        SourceGraph *source = g_hash_table_lookup(graphs, function);
        if (!source)
            continue;
        gcc_enter_function(function);
        const GccFunctionFacts facts = gcc_function_facts();
        source->function->scheme.mode = mode;
        if (counts_chords())
            edges_choose_scheme(source);
        else if (mode_holds(mode, HOLDS_ESTIMATES))
            target_function(source, guide, facts.is_final && !facts.has_address_taken);
    }
}

static void probe_functions(GHashTable *graphs)
{
    for (EACH_GCC_FUNCTION(function)) {
        SourceGraph *source = g_hash_table_lookup(graphs, function);
        gcc_enter_function(function);
        if (!source) {
            insert_for_others();
        } else {
            if (gcc_is_optimizing() && options_build(BUILDS_FRAMES))
                sites_locate(source);
            (counts_chords() ? insert_edge_probes : insert_path_probes)(source);
            if (gcc_function_facts().is_resolver)
                bracket_resolver();
            gimple_graph_discard(source);
            gcc_admit_effects(function);
        }
        gcc_finish_function();
    }
    gcc_admit_effects_elsewhere();
}

bool hook_may_switch_stacks(const char *assembly)
{
    return target_may_switch_stacks(gcc_target, assembly);
}

void hook_insert_placeholders(void)
{
    gcc_target = target_named(GCC_TRIPLE);
    Unit *unit = unit_new();
    unit->is_from_gcc = true;
    g_autoptr(GHashTable) graphs = g_hash_table_new(NULL, NULL);
    for (EACH_GCC_FUNCTION(function)) {
        gcc_enter_function(function);
        SourceGraph *source = gimple_graph_read();
        if (source) {
            g_hash_table_insert(graphs, function, source);
            g_ptr_array_add(unit->functions, source->function);
        }
    }
    g_autoptr(GPtrArray) outlines = outlines_take(unit);
    for (guint i = 0; i < outlines->len; i++)
        g_ptr_array_add(source_files_read(), (void *)unit_first_file(outlines->pdata[i]));
    uint64_t counter_bytes = 0;
    if (unit->functions->len) {
        choose_schemes(unit, graphs);
        counter_bytes = layout_assign(unit);
        lowered.stays = find_functions_that_stay();
        probe_functions(graphs);
    }
    gcc_enter_function(NULL);
    if (unit->functions->len || outlines->len || (source_main_file() && hook_wants_file(source_main_file(), false))) {
        unit_read_files(unit, options_renames());
        lowered.symbol = gcc_emit_unit(unit, counter_bytes);
        lowered.id = unit->id;
        tables_begin(unit, counter_bytes);
    }
    for (guint i = 0; i < outlines->len; i++)
        gcc_emit_outline(outlines->pdata[i]);
}

void hook_lower_placeholders(void)
{
    if (lowered.stays)
        lower_function(&lowered);
}
