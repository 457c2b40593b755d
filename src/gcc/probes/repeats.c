#include "gcc/probes/repeats.h"

#include "gcc/code/walk.h"
#include "gcc/probes/placeholders.h"
#include "gcc/shim/expressions.h"

/* The key of its counter, or null if that is not known yet. */
static void *counter_of(GccStatement placeholder)
{
    const Probe *probe = placeholder_probe(placeholder);
    uint64_t sum = 0;
    if (probe->kind != PROBE_COUNT || probe->function->layout.bucket_bits ||
        !gcc_is_word(placeholder_value(placeholder), &sum))
        return NULL;
    return GSIZE_TO_POINTER(probe->function->layout.counter_offset + (probe->offset + sum) * sizeof(uint64_t) + 1);
}

/* `earlier` has the last count of each counter. */
static void merge_into(GccStatement count, GHashTable *earlier)
{
    void *counter = counter_of(count);
    GccStatement other = g_hash_table_lookup(earlier, counter);
    if (other) {
        Probe both = *placeholder_probe(count);
        both.repeats += placeholder_probe(other)->repeats + 1;
        gcc_remove(other);
        placeholder_replace(count, both);
    }
    if (counter)
        g_hash_table_insert(earlier, counter, count);
}

void merge_repeated_counts(void)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    for (EACH_GCC_BLOCK(block)) {
        g_hash_table_remove_all(earlier);
        for (EACH_STATEMENT(statement, block)) {
            const StatementKind kind = gcc_kind_of(statement);
            if (kind == STATEMENT_PLACEHOLDER)
                merge_into(statement, earlier);
            else if (kind == STATEMENT_CALL || gcc_may_fault(statement) || gcc_has_other_effects(statement))
                g_hash_table_remove_all(earlier);
        }
    }
}
