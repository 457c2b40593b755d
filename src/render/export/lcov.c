/* The tracefile that lcov and genhtml read. */
#include "analysis/coverage/file_counts.h"
#include "render/export/formats.h"
#include "render/words.h"

#include <inttypes.h>

/*
 * lcov 2 refuses a function that was not called if one of its lines ran, but for a lambda's first. Without its last
 * line, a function lasts until the next one starts, and a lambda has no lines. It knows a lambda by GCC's spelling.
 */
typedef struct {
    const FunctionCount *function;
    uint32_t line;
    uint32_t end_line; /* 0 if it is not to be given. */
    bool is_lambda;
} LcovRecord;

static uint64_t line_number(const void *line)
{
    return ((const LineCount *)line)->line;
}

/* The first line from `first` on, and before `end`, that is listed, or that ran; or 0. */
static uint32_t find_line(const GArray *lines, uint32_t first, uint32_t end, bool must_have_run)
{
    for (guint i = first_at_least(lines, line_number, first); i < lines->len; i++) {
        const LineCount *line = &g_array_index(lines, LineCount, i);
        if (line->line >= end || line->count || !must_have_run)
            return line->line < end ? line->line : 0;
    }
    return 0;
}

static int compare_records(const void *left, const void *right)
{
    return COMPARE(((const LcovRecord *)left)->line, ((const LcovRecord *)right)->line);
}

/* A function must start on a line that agrees with it, which its first does unless that is excluded. */
static GArray *place_functions(const FileCounts *file)
{
    GArray *records = g_array_new(false, false, sizeof(LcovRecord));
    for (guint i = 0; i < file->functions->len; i++) {
        const FunctionCount *function = &g_array_index(file->functions, FunctionCount, i);
        const uint32_t end = MAX(function->line, function->end_line) + 1;
        const LcovRecord record = {function, find_line(file->lines, function->line, end, function->calls), 0, false};
        if (record.line)
            g_array_append_val(records, record);
    }
    g_array_sort(records, compare_records);
    return records;
}

/* To lcov, the functions that start on one line are one. Returns where the one before them may last to. */
static uint32_t choose_end(LcovRecord *records, guint count, const GArray *lines, uint32_t next_start,
                           bool is_always_given)
{
    const uint32_t first = records->line;
    uint32_t last = first;
    bool is_called = false, is_lambda = true;
    for (guint i = 0; i < count; i++) {
        last = MAX(last, records[i].function->end_line);
        is_called |= records[i].function->calls != 0;
        is_lambda &= strstr(records[i].function->name, "lambda") || strstr(records[i].function->name, "$_");
    }
    const uint32_t ran = is_called ? 0 : find_line(lines, first, is_always_given ? last + 1 : next_start, true);
    const uint32_t ran_inside = is_called ? 0 : find_line(lines, first + 1, last + 1, true);
    is_lambda = ran && (is_lambda || ran == first);
    const bool has_end = is_always_given || (ran && !is_lambda);
    for (guint i = 0; i < count; i++) {
        records[i].is_lambda = is_lambda;
        records[i].end_line = !has_end ? 0 : ran_inside ? ran_inside - 1 : last;
    }
    return is_lambda ? next_start : first;
}

static void append_functions(GString *text, const FileCounts *file, bool with_last_lines)
{
    g_autoptr(GArray) placed = place_functions(file);
    LcovRecord *records = (LcovRecord *)placed->data;
    for (guint end = placed->len, first = end, next_start = UINT32_MAX; end; end = first) {
        while (first && records[first - 1].line == records[end - 1].line)
            first--;
        next_start = choose_end(&records[first], end - first, file->lines, next_start, with_last_lines);
    }
    g_autoptr(GString) calls = g_string_new("");
    guint hit = 0;
    for (guint i = 0; i < placed->len; i++) {
        const LcovRecord *record = &records[i];
        const char *symbol = record->function->symbol, *tag = record->is_lambda ? " {lambda()}" : "";
        hit += record->function->calls != 0;
        if (record->end_line)
            g_string_append_printf(text, "FN:%u,%u,%s%s\n", record->line, record->end_line, symbol, tag);
        else
            g_string_append_printf(text, "FN:%u,%s%s\n", record->line, symbol, tag);
        /* Otherwise lcov 1 would count it twice, under its last line and under its name. */
        if (with_last_lines || !record->end_line)
            g_string_append_printf(calls, "FNDA:%" PRIu64 ",%s%s\n", record->function->calls, symbol, tag);
    }
    g_string_append_printf(text, "%sFNF:%u\nFNH:%u\n", calls->str, placed->len, hit);
}

/* Returns how many it has left out. */
static guint append_branches(GString *text, const FileCounts *file)
{
    const BranchCount *branches = (const BranchCount *)file->branches->data;
    guint hit = 0, found = 0;
    for (guint first = 0, end = 0; first < file->branches->len; first = end) {
        const guint hit_before = hit;
        for (; end < file->branches->len && branches[end].line == branches[first].line; end++)
            hit += branches[end].count != 0;
        const LineCount *line = file_counts_line(file, branches[first].line);
        if (!line || (line->count && hit == hit_before))
            continue;
        for (const BranchCount *branch = &branches[first]; branch < &branches[end]; branch++, found++) {
            g_string_append_printf(text, "BRDA:%u,%u,%u,", branch->line, branch->decision, branch->outcome);
            if (branch->reached)
                g_string_append_printf(text, "%" PRIu64 "\n", branch->count);
            else
                g_string_append(text, "-\n");
        }
    }
    g_string_append_printf(text, "BRF:%u\nBRH:%u\n", found, hit);
    return file->branches->len - found;
}

/* lcov knows a group by its line and its size, so a line's conditions make one, whichever expressions they are in. */
static void append_conditions(GString *text, const FileCounts *file)
{
    const ConditionCount *all = (const ConditionCount *)file->conditions->data;
    guint hit = 0;
    for (guint first = 0, end = 0; first < file->conditions->len; first = end) {
        const uint32_t line = condition_decision(&all[first])->at.line;
        while (end < file->conditions->len && condition_decision(&all[end])->at.line == line)
            end++;
        for (guint i = first; i < end; i++) {
            g_autofree char *condition = printable(condition_decision(&all[i])->text);
            for (int outcome = 0; outcome < 2; hit += all[i].is_shown[outcome++])
                g_string_append_printf(text, "MCDC:%u,%u,%c,%d,%u,%s\n", line, end - first, "tf"[outcome],
                                       all[i].is_shown[outcome], i - first, *condition ? condition : "?");
        }
    }
    if (file->conditions->len)
        g_string_append_printf(text, "MCF:%u\nMCH:%u\n", 2 * file->conditions->len, hit);
}

static void append_lines(GString *text, const GArray *lines)
{
    guint hit = 0;
    for (guint i = 0; i < lines->len; i++) {
        const LineCount *line = &g_array_index(lines, LineCount, i);
        g_string_append_printf(text, "DA:%u,%" PRIu64 "\n", line->line, line->count);
        hit += line->count != 0;
    }
    g_string_append_printf(text, "LF:%u\nLH:%u\n", lines->len, hit);
}

/*
 * `files` is an array of FileCounts. lcov 2 warns unless each function has its last line, which lcov 1 takes for its
 * name; either form passes lcov 2's checks. One of those refuses a line that ran if none of its branches was taken, so
 * such branches are left out, and counted in `left_out`.
 */
static GBytes *lcov_of(const GArray *files, LcovVersion version, uint64_t *left_out, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < files->len; i++) {
        const FileCounts *file = &g_array_index(files, FileCounts, i);
        if (strpbrk(file->path, "\r\n")) {
            g_autofree char *escaped = g_strescape(file->path, NULL);
            fail(error, "%s: lcov's format cannot name a file with a line break in its path", escaped);
            return NULL;
        }
        if (!file->lines->len)
            continue;
        g_string_append_printf(text, "TN:\nSF:%s\n", file->path);
        append_functions(text, file, version >= LCOV_2_0);
        *left_out += append_branches(text, file);
        if (version >= LCOV_2_2)
            append_conditions(text, file);
        append_lines(text, file->lines);
        g_string_append(text, "end_of_record\n");
    }
    return g_string_free_to_bytes(g_steal_pointer(&text));
}

GBytes *lcov_export(const ExportInput *input, GError **error)
{
    uint64_t left_out = 0;
    GBytes *text = lcov_of(input->files, input->lcov_version(), &left_out, error);
    g_autofree char *branches = counted(left_out, "untaken outcome");
    if (left_out)
        g_ptr_array_add(
            input->notes,
            g_strdup_printf("leaving out %s, since lcov refuses a line that ran without making any of its decisions\n"
                            "cover and export cobertura count them.",
                            branches));
    return text;
}
