#include "analysis/coverage/advice.h"

static uint64_t lacking(const Totals *totals)
{
    const Ratio lines = totals->kinds[KIND_LINES], branches = totals->kinds[KIND_BRANCHES];
    return lines.total - lines.covered + branches.total - branches.covered;
}

static bool lacks_something(const Totals *totals)
{
    bool lacks = false;
    for (CoverageKind kind = 0; kind < KIND_COUNT; kind++)
        lacks |= totals_percent(totals, kind) < 100;
    return lacks;
}

static int compare_files(const void *left, const void *right, void *scope)
{
    const FileCoverage *first = *(FileCoverage *const *)left, *second = *(FileCoverage *const *)right;
    const int order = COMPARE(scope_is_test_file(scope, first->path), scope_is_test_file(scope, second->path));
    return order ? order : COMPARE(lacking(&second->totals), lacking(&first->totals));
}

static int compare_functions(const void *left, const void *right, void *scope)
{
    const FunctionCoverage *first = *(FunctionCoverage *const *)left, *second = *(FunctionCoverage *const *)right;
    const int order = COMPARE(scope_is_test_code(scope, first->profiled->function),
                              scope_is_test_code(scope, second->profiled->function));
    return order ? order : COMPARE(lacking(&second->totals), lacking(&first->totals));
}

static int compare_suggestions(const void *left, const void *right)
{
    const Suggestion *first = left, *second = right;
    return first->rank == second->rank ? COMPARE(second->worth, first->worth) : COMPARE(first->rank, second->rank);
}

static void add_suggestions(GArray *suggestions, const FunctionCoverage *function, const Scope *scope)
{
    const guint first = scope_is_test_code(scope, function->profiled->function) ? G_MAXINT : 0;
    guint ranks[] = {first, first + G_MAXINT / 2};
    for (guint i = 0; i < function->missing->len; i++) {
        const MissingPath *missing = &g_array_index(function->missing, MissingPath, i);
        g_array_append_vals(suggestions,
                            &(Suggestion){function, missing, ranks[missing->is_last_resort]++, missing->worth}, 1);
    }
}

static guint hash_form(const void *function)
{
    return function_hash_definition(function) ^ g_direct_hash(((const Function *)function)->name);
}

static gboolean are_forms_of_one(const void *left, const void *right)
{
    return functions_share_definition(left, right) && ((const Function *)left)->name == ((const Function *)right)->name;
}

/* A function's variants, and the forms of a constructor, are one function here as they are in the totals. */
static void find_never_called(GPtrArray *never_called, const GArray *functions)
{
    g_autoptr(GHashTable) symbols = g_hash_table_new(function_hash_name, functions_share_name),
                          forms = g_hash_table_new(hash_form, are_forms_of_one);
    for (int wants_called = true; wants_called >= false; wants_called--) {
        for (guint i = 0; i < functions->len; i++) {
            FunctionCoverage *function = &g_array_index(functions, FunctionCoverage, i);
            const FunctionProfile *profiled = function->profiled;
            if ((profiled->calls || profiled->cold) != wants_called || profiled->function->is_implicit)
                continue;
            const bool is_new_symbol = g_hash_table_add(symbols, (void *)profiled->function),
                       is_new_form = g_hash_table_add(forms, (void *)profiled->function);
            if (!wants_called && is_new_symbol && is_new_form)
                g_ptr_array_add(never_called, function);
        }
    }
}

Advice advice_on(const Coverage *coverage)
{
    Advice advice = {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                     g_array_new(false, false, sizeof(Suggestion))};
    void *scope = (void *)coverage->scope;
    for (guint i = 0; i < coverage->files->len; i++)
        if (lacks_something(&g_array_index(coverage->files, FileCoverage, i).totals))
            g_ptr_array_add(advice.files, &g_array_index(coverage->files, FileCoverage, i));
    for (guint i = 0; i < coverage->functions->len; i++) {
        FunctionCoverage *function = &g_array_index(coverage->functions, FunctionCoverage, i);
        if (lacks_something(&function->totals))
            g_ptr_array_add(advice.functions, function);
        if (function->profiled->calls || !coverage->totals.kinds[KIND_FUNCTIONS].covered)
            add_suggestions(advice.suggestions, function, scope);
    }
    find_never_called(advice.never_called, coverage->functions);
    g_ptr_array_sort_with_data(advice.files, compare_files, scope);
    g_ptr_array_sort_with_data(advice.functions, compare_functions, scope);
    g_ptr_array_sort_with_data(advice.never_called, compare_functions, scope);
    g_array_sort(advice.suggestions, compare_suggestions);
    return advice;
}

void advice_clear(Advice *advice)
{
    g_ptr_array_unref(advice->files);
    g_ptr_array_unref(advice->functions);
    g_ptr_array_unref(advice->never_called);
    g_array_unref(advice->suggestions);
}
