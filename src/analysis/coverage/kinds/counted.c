/* What is covered once it has run at all. */
#include "analysis/coverage/kinds.h"

void functions_in_file(Ratio *ratio, const FileCounts *file)
{
    for (guint i = 0; i < file->functions->len; i++)
        ratio_count(ratio, g_array_index(file->functions, FunctionCount, i).calls);
}

void lines_in_file(Ratio *ratio, const FileCounts *file)
{
    for (guint i = 0; i < file->lines->len; i++)
        ratio_count(ratio, g_array_index(file->lines, LineCount, i).count);
}

void branches_in_file(Ratio *ratio, const FileCounts *file)
{
    for (guint i = 0; i < file->branches->len; i++)
        ratio_count(ratio, g_array_index(file->branches, BranchCount, i).count);
}

void mcdc_in_file(Ratio *ratio, const FileCounts *file)
{
    for (guint i = 0; i < file->conditions->len; i++) {
        const ConditionCount *condition = &g_array_index(file->conditions, ConditionCount, i);
        ratio_count(ratio, condition->is_shown[0]);
        if (condition->expression->form == MCDC_MASKING)
            ratio_count(ratio, condition->is_shown[1]);
    }
}

void definitions_in_file(Ratio *ratio, const FileCounts *file)
{
    ratio->covered += file->definitions_called;
    ratio->total += file->definitions;
}
