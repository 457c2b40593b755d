#include "gcc/tables/scopes.h"

#include "gcc/code/walk.h"
#include "gcc/shim/machine.h"
#include "mapping/options.h"

enum { FARTHEST_PROBE = 4000 }; /* In blocks. */

MachinePlan machine_plan;

ProbedScope *probed_scope_at(GccPlace *place)
{
    while (place->scope && !g_hash_table_contains(machine_plan.scopes, place->scope))
        *place = gcc_place_of_call(place->scope);
    return g_hash_table_lookup(machine_plan.scopes, place->scope);
}

ProbedScope *probed_scope_around(GccPlace *place)
{
    if (!place->scope)
        return NULL;
    *place = gcc_place_of_call(place->scope);
    return probed_scope_at(place);
}

typedef struct {
    GHashTable *events;    /* By statement. */
    GHashTable *at_starts; /* By scope: a table of GccSum by block. */
} SumFinder;

static GccSum sum_at_start(const SumFinder *finder, GccScope scope, GccBlock block, unsigned distance);

/* A sum exists only where a probe uses it. What the next probe on any route would count begins with the true prefix. */
static GccSum sum_from(const SumFinder *finder, GccScope scope, GccBlock block, GccStatement first, unsigned distance)
{
    for (GccStatement at = first; at; at = gcc_next_statement(at)) {
        const FrameEvent *event = g_hash_table_lookup(finder->events, at);
        if (!event || !event->probe || gcc_place_of(at).scope != scope)
            continue;
        const ProbeKind kind = event->probe->kind;
        const bool has_sum = kind != PROBE_ENTER && kind != PROBE_PLACE && kind != PROBE_REGAIN;
        return (GccSum){has_sum ? placeholder_value(at) : NULL, event->probe->offset};
    }
    GccSum sum = {0};
    for (unsigned i = 0; !sum.base && distance < FARTHEST_PROBE && i < gcc_way_count(block); i++) {
        const GccWay way = gcc_way_out(block, i);
        if (way.kind == WAY_PLAIN)
            sum = gcc_sum_across(sum_at_start(finder, scope, way.to, distance + 1), block, way.to);
    }
    return sum;
}

static GccSum sum_at_start(const SumFinder *finder, GccScope scope, GccBlock block, unsigned distance)
{
    if (!g_hash_table_contains(finder->at_starts, scope))
        g_hash_table_insert(finder->at_starts, scope, g_hash_table_new_full(NULL, NULL, NULL, g_free));
    GHashTable *known = g_hash_table_lookup(finder->at_starts, scope);
    GccSum *sum = g_hash_table_lookup(known, block);
    if (!sum) {
        g_hash_table_insert(known, block, sum = g_new0(GccSum, 1));
        *sum = gcc_sum_before(sum_from(finder, scope, block, gcc_first_statement(block), distance), block, NULL);
    }
    return *sum;
}

static void put_marker(const SumFinder *finder, GccStatement before, FrameFacts facts)
{
    SumMarker marker = {.facts = facts};
    GccValue operands[MOST_MARKED + 1] = {gcc_word(machine_plan.markers->len + 1)};
    g_autoptr(GString) constraints = g_string_new("i");
    GccPlace place = gcc_place_of(before);
    GccBlock block = gcc_block_of(before);
    for (const ProbedScope *scope = probed_scope_at(&place); scope && marker.count < MOST_MARKED;
         scope = probed_scope_around(&place)) {
        const GccSum sum = gcc_sum_before(sum_from(finder, place.scope, block, before, 0), block, before);
        if (!sum.base)
            continue;
        marker.scopes[marker.count] = scope;
        marker.addends[marker.count++] = sum.addend;
        operands[marker.count] = sum.base;
        g_string_append(constraints, ",g");
    }
    g_array_append_val(machine_plan.markers, marker);
    gcc_before(before);
    gcc_assemble(MARKER_TEXT, constraints->str, operands, marker.count + 1);
}

/* One goes before the first statement that may fault after each call or probe, and in each block. */
static void put_markers(const FramePlan *frames)
{
    g_autoptr(GHashTable) events = g_hash_table_new(NULL, NULL),
                          at_starts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < frames->events->len; i++)
        g_hash_table_insert(events, g_array_index(frames->events, FrameEvent, i).statement,
                            &g_array_index(frames->events, FrameEvent, i));
    gcc_number_statements();
    for (EACH_GCC_BLOCK(block)) {
        FrameFacts facts = frames->at_starts[gcc_block_index(block)];
        const ProbedScope *marked = NULL;
        for (EACH_STATEMENT(statement, block)) {
            const FrameEvent *event = g_hash_table_lookup(events, statement);
            GccPlace place = gcc_place_of(statement);
            if (event) {
                facts = event->after;
                marked = NULL;
            } else if (gcc_may_fault(statement) && probed_scope_at(&place) && probed_scope_at(&place) != marked) {
                marked = probed_scope_at(&place);
                put_marker(&(SumFinder){events, at_starts}, statement, facts);
            }
        }
    }
}

void machine_plan_begin(const FramePlan *frames)
{
    if (!gcc_can_write_tables())
        return;
    machine_plan_end();
    machine_plan =
        (MachinePlan){g_hash_table_new_full(NULL, NULL, NULL, g_free), g_array_new(false, false, sizeof(SumMarker)),
                      frames->cell_count, gcc_is_optimizing() && options_build(BUILDS_FRAMES)};
    for (guint i = 0; i < frames->events->len; i++) {
        const FrameEvent *event = &g_array_index(frames->events, FrameEvent, i);
        if (!event->probe || !event->probe->function)
            continue;
        GccScope own = gcc_place_of(event->statement).scope;
        const ProbedScope scope = {event->probe->function, event->probe->kind == PROBE_ENTER, event->cell, 0};
        if (scope.has_cell || !g_hash_table_contains(machine_plan.scopes, own))
            g_hash_table_insert(machine_plan.scopes, own, g_memdup2(&scope, sizeof scope));
    }
    if (machine_plan.lists_faults)
        put_markers(frames);
}

void machine_plan_end(void)
{
    g_clear_pointer(&machine_plan.scopes, g_hash_table_unref);
    g_clear_pointer(&machine_plan.markers, g_array_unref);
}
