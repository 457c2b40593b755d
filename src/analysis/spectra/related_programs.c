#include "analysis/spectra/related_programs.h"

#include "analysis/spectra/tokens.h"
#include "base/file_names.h"
#include "model/project/twins.h"

static GPtrArray *functions_that_ran(const Project *project)
{
    GPtrArray *functions = g_ptr_array_new();
    for (guint i = 0; i < project->functions->len; i++)
        if (profiled_has_run(project->functions->pdata[i]))
            g_ptr_array_add(functions, project->functions->pdata[i]);
    return functions;
}

/* Every program has a main, so that one must be much the same unless there is nothing else. */
static bool are_versions(const Function *first, const Function *second, bool is_all)
{
    if (files_share_name(first->at.file, second->at.file) && (is_all || !g_str_equal(first->symbol, "main")))
        return true;
    g_autoptr(Tokens) tokens = tokens_new(first, second, true);
    g_autoptr(GPtrArray) lost = tokens_unmatched(tokens, 0);
    const uint32_t kept = first->decision_count - lost->len;
    return kept && 2 * kept >= MAX(first->decision_count, second->decision_count);
}

bool projects_are_related(const Project *first, const Project *second)
{
    g_autoptr(GPtrArray) ours = functions_that_ran(first), theirs = functions_that_ran(second);
    g_autoptr(Twins) twins = twins_new(theirs);
    for (guint i = 0; i < ours->len; i++) {
        const Function *function = ((const FunctionProfile *)ours->pdata[i])->function;
        const FunctionProfile *namesake = twins_find_namesake(twins, function);
        if (twins_find(twins, function) ||
            (namesake && are_versions(function, namesake->function, ours->len == 1 && theirs->len == 1)))
            return true;
    }
    return false;
}
