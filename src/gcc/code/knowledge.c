#include "gcc/code/knowledge.h"

#include "gcc/code/walk.h"

enum { MOST_KNOWN = 8 };

static bool is_named(GccValue value, const char *prefix)
{
    return value && gcc_temporary_name(value) && g_str_has_prefix(gcc_temporary_name(value), prefix);
}

static bool is_destination(GccValue value)
{
    return is_named(value, "finally_tmp");
}

GHashTable *tracked_variables(void)
{
    g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (EACH_GCC_BLOCK(block)) {
        for (EACH_STATEMENT(statement, block)) {
            const GccOperation operation = gcc_operation_of(statement);
            if (!operation.operand || !gcc_temporary_name(operation.operand))
                continue;
            if (operation.result && !g_hash_table_contains(sources, operation.result))
                g_hash_table_insert(sources, operation.result, g_ptr_array_new());
            if (operation.result || gcc_kind_of(statement) == STATEMENT_BRANCH)
                g_ptr_array_add(operation.result ? g_hash_table_lookup(sources, operation.result) : waiting,
                                operation.operand);
        }
    }
    GHashTable *tracked = g_hash_table_new(NULL, NULL);
    while (waiting->len) {
        GccValue value = g_ptr_array_steal_index_fast(waiting, waiting->len - 1);
        GPtrArray *more = g_hash_table_add(tracked, value) ? g_hash_table_lookup(sources, value) : NULL;
        if (more)
            g_ptr_array_extend(waiting, more, NULL, NULL);
    }
    return tracked;
}

/* Part of the way through a block. */
typedef struct {
    uint64_t destination; /* Plus 1. */
    GccValue variables[MOST_KNOWN];
    uint64_t values[MOST_KNOWN];
    guint count;
} KnownValues;

static bool evaluate(const KnownValues *known, GccOperation operation, uint64_t *result)
{
    bool is_known = operation.kind == OPERATION_CONSTANT;
    uint64_t value = operation.constant;
    if (known->destination && is_destination(operation.operand)) {
        is_known = true;
        value = known->destination - 1;
    }
    for (guint i = 0; operation.operand && i < MIN(known->count, MOST_KNOWN); i++) {
        is_known |= known->variables[i] == operation.operand;
        value = known->variables[i] == operation.operand ? known->values[i] : value;
    }
    *result = operation.kind < OPERATION_EQUALS ? value
                                                : (value == operation.constant) == (operation.kind == OPERATION_EQUALS);
    return is_known;
}

/* Flags of cleanups are constants too, but following them would only tell paths apart by the compiler's own affairs. */
static KnownValues at_end_of(GHashTable *tracked, Knowledge at_start, GccBlock block)
{
    KnownValues known = {
        GPOINTER_TO_SIZE(at_start.destination), {at_start.phi}, {at_start.phi_value}, at_start.phi != NULL};
    for (EACH_STATEMENT(statement, block)) {
        const GccOperation operation = gcc_operation_of(statement);
        uint64_t value = 0;
        if (!operation.result || !g_hash_table_contains(tracked, operation.result))
            continue;
        const bool is_known = evaluate(&known, operation, &value);
        for (guint i = 0; i < MIN(known.count, MOST_KNOWN); i++)
            known.variables[i] = known.variables[i] == operation.result ? NULL : known.variables[i];
        if (is_destination(operation.result)) {
            known.destination = is_known ? value + 1 : 0;
        } else if (is_known && (operation.operand || is_named(operation.result, "iftmp"))) {
            known.variables[known.count % MOST_KNOWN] = operation.result;
            known.values[known.count++ % MOST_KNOWN] = value;
        }
    }
    return known;
}

static GccOperation test_of(GccBlock block)
{
    GccStatement last = gcc_last_statement(block);
    return last && gcc_kind_of(last) == STATEMENT_BRANCH ? gcc_operation_of(last) : (GccOperation){0};
}

Knowledge known_across_way(const void *tracked, Knowledge at_start, BlockEdge edge)
{
    const KnownValues known = at_end_of((GHashTable *)tracked, at_start, edge.from);
    const GccOperation test = test_of(edge.from);
    const bool reads_destination = is_destination(test.operand);
    const guint last = (known.count - 1) % MOST_KNOWN;
    uint64_t value = 0;
    const bool keeps =
        known.count && known.variables[last] && (reads_destination || !test.operand || !evaluate(&known, test, &value));
    return (Knowledge){reads_destination ? NULL : GSIZE_TO_POINTER(known.destination),
                       keeps ? known.variables[last] : NULL, keeps ? known.values[last] : 0};
}

CompilerBlock settled_way(const void *tracked, Knowledge at_start, CompilerBlock block)
{
    const GccOperation test = test_of(block);
    if (!test.operand || !g_hash_table_contains((GHashTable *)tracked, test.operand))
        return NULL;
    const KnownValues known = at_end_of((GHashTable *)tracked, at_start, block);
    uint64_t value = 0;
    return evaluate(&known, test, &value) ? gcc_way_taken(block, value) : NULL;
}
