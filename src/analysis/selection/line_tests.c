#include "analysis/selection/line_tests.h"

static void add_functions(const TestIndex *index, const Counts *counts, guint number)
{
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        if (!count_is_of_function(count))
            continue;
        GArray *tests = g_hash_table_lookup(index->by_function, &count->function);
        if (!tests) {
            tests = g_array_new(false, false, sizeof(guint));
            g_hash_table_insert(index->by_function, (void *)&count->function, tests);
        }
        if (!tests->len || g_array_index(tests, guint, tests->len - 1) != number)
            g_array_append_val(tests, number);
    }
}

TestIndex test_index_of(const TestSet *set)
{
    const TestIndex index = {g_ptr_array_new(),
                             g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_array_unref)};
    for (guint i = 0; i < set->tests->len; i++) {
        Test *test = set->tests->pdata[i];
        if (!*test_run(test)->label)
            continue;
        for (guint j = 0; j < test->runs->len; j++)
            add_functions(&index, ((const Run *)test->runs->pdata[j])->counts, index.tests->len);
        g_ptr_array_add(index.tests, test);
    }
    return index;
}

void test_index_clear(TestIndex *index)
{
    g_ptr_array_unref(index->tests);
    g_hash_table_unref(index->by_function);
}

GHashTable *line_tests_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void add_run(GHashTable *lines, const TestIndex *index, guint number, const Run *run, const Function *function,
                    const char *file)
{
    g_auto(EdgeCounts) counts = edge_counts_in(run->counts, function);
    for (NodeId node = 0; counts.steps && node < function->graph->node_count; node++) {
        const Step *step = &function->steps[node];
        if (!counts.steps[node] || !step_is_code(step->kind) || step->at.file != file)
            continue;
        uint8_t *bits = g_hash_table_lookup(lines, GUINT_TO_POINTER(step->at.line));
        if (!bits)
            g_hash_table_insert(lines, GUINT_TO_POINTER(step->at.line), bits = g_malloc0(line_tests_size(index)));
        bits[number / CHAR_BIT] |= (uint8_t)(1U << number % CHAR_BIT);
    }
}

void line_tests_add(GHashTable *lines, const TestIndex *index, const Function *function, const char *file)
{
    const GArray *numbers = g_hash_table_lookup(index->by_function, &function->key);
    for (guint i = 0; numbers && i < numbers->len; i++) {
        const guint number = g_array_index(numbers, guint, i);
        const GPtrArray *runs = ((const Test *)index->tests->pdata[number])->runs;
        for (guint j = 0; j < runs->len; j++)
            add_run(lines, index, number, runs->pdata[j], function, file);
    }
}
