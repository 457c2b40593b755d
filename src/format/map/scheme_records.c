#include "format/map/scheme_records.h"

#include "base/intern.h"
#include "format/container.h"
#include "format/map/site_records.h"
#include "format/map/source_records.h"

/* Mode, fake edges, chords, cold edges, whether a path is inferred, and which. */
#define SCHEME_TYPE "(uauauaubt)"
#define FUSION_TYPE "(ttt)"
/* What is logged, how many functions are entered, the calls, their names, tokens and
 * patterns. */
#define CALL_TYPE "(uuuuuu)"
#define PATTERN_TYPE "(yyyyyyyyy)"
#define TRACE_TYPE "(uua" CALL_TYPE "aayaya" PATTERN_TYPE "aay)"

typedef struct {
    uint32_t function, node, kind, target, name, has_handler;
} CallRecord;

static GVariant *put_indexes(const GArray *indexes)
{
    return variant_of_records("u", indexes ? indexes->data : NULL, indexes ? indexes->len : 0, sizeof(uint32_t));
}

static GVariant *put_scheme(const Function *function)
{
    const Scheme *scheme = &function->scheme;
    g_autoptr(GArray) cold = scheme->warm ? indexes_of_flags(scheme->warm->is_cold, function->graph->edge_count) : NULL;
    return g_variant_new("(u@au@au@aubt)", scheme->mode, put_indexes(scheme->fake_edges), put_indexes(scheme->chords),
                         put_indexes(cold), scheme->infers, scheme->inferred);
}

static GVariant *put_trace(const TracePlan *plan)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(CallRecord));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < plan->calls->len; i++) {
        const TracedCall *call = &g_array_index(plan->calls, TracedCall, i);
        if (!g_hash_table_contains(numbers, call->name)) {
            g_hash_table_insert(numbers, (void *)call->name, GUINT_TO_POINTER(names->len));
            g_ptr_array_add(names, (void *)call->name);
        }
        const uint32_t name = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, call->name));
        g_array_append_vals(
            calls, &(CallRecord){call->function, call->node, call->kind, call->target, name, call->has_handler}, 1);
    }
    g_ptr_array_add(names, NULL);
    return g_variant_new(
        "(uu@a" CALL_TYPE "^aay@ay@a" PATTERN_TYPE "@aay)", plan->logging, plan->entered_count,
        variant_of_records(CALL_TYPE, calls->data, calls->len, sizeof(CallRecord)), names->pdata,
        variant_of_records("y", plan->tokens->data, plan->tokens->len, 1),
        variant_of_records(PATTERN_TYPE, plan->patterns->data, plan->patterns->len, sizeof(TurnPattern)),
        g_variant_new_bytestring_array((const char *const *)plan->cleanup_names->pdata, plan->cleanup_names->len));
}

GVariant *schemes_encode(const Unit *unit)
{
    GVariantDict parts = G_VARIANT_DICT_INIT(NULL);
    if (unit_mode(unit) != MODE_PATHS) {
        GVariantBuilder schemes = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" SCHEME_TYPE));
        for (guint i = 0; i < unit->functions->len; i++)
            g_variant_builder_add_value(&schemes, put_scheme(unit->functions->pdata[i]));
        g_variant_dict_insert_value(&parts, "schemes", g_variant_builder_end(&schemes));
    }
    if (unit->trace)
        g_variant_dict_insert_value(&parts, "trace", put_trace(unit->trace));
    if (unit->fusions->len)
        g_variant_dict_insert_value(
            &parts, "fusions",
            variant_of_records(FUSION_TYPE, unit->fusions->data, unit->fusions->len, sizeof(Fusion)));
    site_records_encode(unit, &parts);
    source_records_encode(unit, &parts);
    return g_variant_dict_end(&parts);
}

static GArray *get_indexes(GVariant *scheme, gsize child)
{
    GArray *indexes = g_array_new(false, false, sizeof(uint32_t));
    append_records(indexes, scheme, child);
    return indexes;
}

static bool rise_below(const GArray *indexes, uint32_t limit)
{
    for (guint i = indexes->len; i--; limit = g_array_index(indexes, uint32_t, i))
        if (g_array_index(indexes, uint32_t, i) >= limit)
            return false;
    return true;
}

static bool get_scheme(GVariant *value, Function *function)
{
    uint32_t mode = 0;
    gboolean infers = false;
    PathId inferred = 0;
    g_variant_get(value, SCHEME_TYPE, &mode, NULL, NULL, NULL, &infers, &inferred);
    if (mode >= MODE_COUNT)
        return false;
    Scheme *scheme = &function->scheme;
    *scheme = (Scheme){(Mode)mode, get_indexes(value, 1), get_indexes(value, 2), NULL, infers, inferred};
    g_autoptr(GArray) cold = get_indexes(value, 3);
    if (!rise_below(scheme->fake_edges, function->graph->node_count) || !rise_below(cold, function->graph->edge_count))
        return false;
    g_autoptr(GArray) arcs = function_arcs(function);
    scheme->warm = cold->len ? numbering_without(function->graph, cold) : NULL;
    return rise_below(scheme->chords, arcs->len) && inferred <= function->numbering->last_id &&
           (!cold->len || scheme->warm);
}

/* Whether it fits the unit's functions is seen when it is used. */
static bool get_trace(GVariant *value, Unit *unit)
{
    uint32_t logging = 0, entered_count = 0;
    g_autofree const char **names = NULL, **cleanup_names = NULL;
    g_variant_get(value, "(uua" CALL_TYPE "^a&ayaya" PATTERN_TYPE "^a&ay)", &logging, &entered_count, NULL, &names,
                  NULL, NULL, &cleanup_names);
    const guint name_count = g_strv_length((char **)names);
    unit->trace = trace_plan_new((Logging)logging);
    unit->trace->entered_count = entered_count;
    append_records(unit->trace->tokens, value, 4);
    for (const char **name = cleanup_names; *name; name++)
        g_ptr_array_add(unit->trace->cleanup_names, (void *)intern(*name));
    append_records(unit->trace->patterns, value, 5);
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(CallRecord));
    append_records(calls, value, 2);
    for (guint i = 0; i < calls->len; i++) {
        const CallRecord *record = &g_array_index(calls, CallRecord, i);
        if (record->name >= name_count || record->kind >= CALL_KIND_COUNT)
            return false;
        const TracedCall call = {
            record->function,   record->node, (CallKind)record->kind, record->target, intern(names[record->name]),
            record->has_handler};
        g_array_append_val(unit->trace->calls, call);
    }
    return logging < LOGGING_COUNT;
}

bool schemes_decode(GVariant *parts, Unit *unit)
{
    g_autoptr(GVariant) trace = g_variant_lookup_value(parts, "trace", G_VARIANT_TYPE(TRACE_TYPE));
    if (trace && !get_trace(trace, unit))
        return false;

    g_auto(NamedRecords) fusions = named_records(parts, "fusions", FUSION_TYPE, sizeof(Fusion));
    g_array_append_vals(unit->fusions, fusions.all, (guint)fusions.count);

    g_autoptr(GVariant) schemes = g_variant_lookup_value(parts, "schemes", G_VARIANT_TYPE("a" SCHEME_TYPE));
    if (schemes && g_variant_n_children(schemes) != unit->functions->len)
        return false;
    for (guint i = 0; schemes && i < unit->functions->len; i++) {
        g_autoptr(GVariant) scheme = g_variant_get_child_value(schemes, i);
        if (!get_scheme(scheme, unit->functions->pdata[i]))
            return false;
    }
    return site_records_decode(parts, unit) && source_records_decode(parts, unit);
}
