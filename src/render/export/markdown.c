/* A summary for a pull request or a job, in GitHub's and GitLab's Markdown. */
#include "analysis/coverage/advice.h"
#include "render/coverage_words.h"
#include "render/export/formats.h"
#include "render/remarks.h"
#include "render/words.h"

/* A comment on GitHub holds 65,536 characters. Each list stops once it has had its share. */
enum { LIST_BYTES = 16000, MOST_FILES = 10, MOST_SOURCE_LINES = 8, WIDEST_LINE = 160, LONGEST_REMARK = 2000 };

static size_t longest_run_of_backquotes(const char *text)
{
    size_t longest = 0;
    for (; (text = strchr(text, '`')); text += strspn(text, "`"))
        longest = MAX(longest, strspn(text, "`"));
    return longest;
}

/* Only in code does nothing become a link, a mention or HTML. */
static char *as_code(const char *text)
{
    g_autofree char *shown = printable(text), *fence = g_strnfill(longest_run_of_backquotes(shown) + 1, '`');
    const char *space = strchr(shown, '`') || !*shown ? " " : "";
    return g_strconcat(fence, space, shown, space, fence, NULL);
}

static const char *file_name(const char *path)
{
    return file_below(project_root(), path) ? file_below(project_root(), path) : file_for_display(path);
}

static void append_figures(GString *text, const Totals *totals, CoverageKind kind)
{
    g_autofree char *percent = percent_text(totals_percent(totals, kind)), *ratio = ratio_text(totals, kind);
    if (totals_left_out(totals, kind) && *percent == '-')
        g_string_append(text, " not in the data |");
    else
        g_string_append_printf(text,
                               *percent == '-'                ? " %s |"
                               : coverage_kinds[kind].is_mean ? " %s (mean) |"
                                                              : " %s (%s) |",
                               percent, ratio);
}

static void append_totals(GString *text, const Summary *summary)
{
    g_string_append_printf(text, "## Coverage\n\n| | all code |%s%s\n|---|--:|%s%s\n",
                           summary->baseline ? " change, in points |" : "", summary->changed ? " changed code |" : "",
                           summary->baseline ? "--:|" : "", summary->changed ? "--:|" : "");
    for (CoverageKind kind = 0; kind < KIND_COUNT; kind++) {
        if (coverage_kinds[kind].is_unlisted)
            continue;
        const bool is_masking = kind == KIND_MCDC && scope_options(summary->whole->scope)->mcdc == MCDC_MASKING;
        g_string_append_printf(text, "| %s%s |", coverage_kinds[kind].title, is_masking ? ", masking" : "");
        append_figures(text, &summary->whole->totals, kind_as_shown(kind));
        g_autofree char *change = summary->baseline ? points_text(&summary->baseline->base->totals,
                                                                  &summary->whole->totals, kind_as_shown(kind))
                                                    : NULL;
        if (change)
            g_string_append_printf(text, " %s |", change);
        if (summary->changed)
            append_figures(text, &summary->changed->totals, kind_as_shown(kind));
        g_string_append_c(text, '\n');
    }
}

typedef struct {
    GString *text;
    gsize start;
    guint left_out;
} List;

static List list_begin(GString *text, const char *heading)
{
    g_string_append_printf(text, "\n### %s\n\n", heading);
    return (List){text, text->len, 0};
}

/* Returns whether there was room. */
static bool list_add(List *list, Position at, const char *remark)
{
    g_autofree char *place = g_strdup_printf("%s:%u", file_name(at.file), at.line), *code = as_code(place);
    const bool fits = list->text->len - list->start < LIST_BYTES && strlen(remark) < LONGEST_REMARK;
    if (fits)
        g_string_append_printf(list->text, "- %s: %s\n", code, remark);
    list->left_out += !fits;
    return fits;
}

static void list_add_all(List *list, const GArray *remarks)
{
    for (guint i = 0; i < remarks->len; i++)
        list_add(list, g_array_index(remarks, Remark, i).at, g_array_index(remarks, Remark, i).text);
}

static void list_end(const List *list, const char *if_empty)
{
    if (list->left_out)
        g_string_append_printf(list->text, "- and %u more\n", list->left_out);
    else if (list->text->len == list->start)
        g_string_append_printf(list->text, "%s\n", if_empty);
}

static void add_unrun(List *list, const Summary *summary, const char *path, LineRange range)
{
    g_autofree char *lines = range_text(range), *remark = g_strconcat(lines, " did not run", NULL);
    const GPtrArray *source =
        list_add(list, (Position){path, range.first, 0}, remark) ? summary->find_source(summary, path) : NULL;
    if (!source || range.last > source->len)
        return;
    g_autoptr(GString) quoted = g_string_new("");
    for (uint32_t line = range.first; line <= range.last && line - range.first <= MOST_SOURCE_LINES; line++) {
        g_autofree char *shown =
            printable_within(line - range.first < MOST_SOURCE_LINES ? source->pdata[line - 1] : "…", WIDEST_LINE);
        g_string_append_printf(quoted, "  %s\n", g_strchomp(shown));
    }
    g_autofree char *fence = g_strnfill(MAX(longest_run_of_backquotes(quoted->str) + 1, 3), '`');
    g_string_append_printf(list->text, "  %s\n%s  %s\n", fence, quoted->str, fence);
}

/* A range must not reach over lines that the change has left alone, and that ran. */
static void add_unrun_lines(List *list, const Summary *summary, const GArray *positions)
{
    const Position *all = (const Position *)positions->data;
    for (guint first = 0, last = 0; first < positions->len; first = ++last) {
        const LineCount *line =
            file_counts_line(file_counts_find(summary->whole->counts, all[first].file), all[first].line);
        for (; last + 1 < positions->len && all[last + 1].file == all[first].file && line[1].line == all[last + 1].line;
             line++)
            last++;
        add_unrun(list, summary, all[first].file, (LineRange){all[first].line, all[last].line});
    }
}

static GArray *unrun_changed_lines(const Summary *summary)
{
    GArray *positions = g_array_new(false, false, sizeof(Position));
    for (guint i = 0; summary->changed && i < summary->changed->counts->len; i++) {
        const FileCounts *file = &g_array_index(summary->changed->counts, FileCounts, i);
        for (guint j = 0; j < file->lines->len; j++)
            if (!g_array_index(file->lines, LineCount, j).count)
                g_array_append_vals(positions,
                                    &(Position){file->path, g_array_index(file->lines, LineCount, j).line, 0}, 1);
    }
    for (guint i = 0; !summary->changed && i < summary->baseline->unrun->len; i++)
        g_array_append_val(positions, g_array_index(summary->baseline->unrun, CoverageChange, i).at);
    return positions;
}

static void append_changed(GString *text, const Summary *summary)
{
    g_autoptr(GArray) positions = unrun_changed_lines(summary);
    List lines = list_begin(text, summary->changed ? "Changed lines that did not run" : "New lines that did not run");
    add_unrun_lines(&lines, summary, positions);
    list_end(&lines, "None.");
    if (!summary->changed || !summary->changed->totals.kinds[KIND_BRANCHES].total)
        return;
    List outcomes = list_begin(text, "Changed conditions that lack a test");
    for (guint i = 0; i < summary->changed->counts->len; i++) {
        g_autoptr(GArray) remarks = remarks_on(&g_array_index(summary->changed->counts, FileCounts, i), as_code);
        list_add_all(&outcomes, remarks);
    }
    list_end(&outcomes, "None on the lines that ran.");
}

static void append_lost(GString *text, const Baseline *baseline)
{
    g_autofree char *lost = changes_text(baseline->lost), *gained = changes_text(baseline->gained),
                    *heading = g_strconcat("Lost since the base: ", lost, NULL);
    g_autoptr(GArray) remarks = remarks_on_changes(baseline, true, as_code);
    List list = list_begin(text, heading);
    list_add_all(&list, remarks);
    list_end(&list, "All that was covered, and is still there, is covered now.");
    g_string_append_printf(text, "\nGained: %s.\n", gained);
}

static void append_files(GString *text, const Coverage *coverage)
{
    g_auto(Advice) advice = advice_on(coverage);
    for (guint i = 0; i < MIN(advice.files->len, MOST_FILES); i++) {
        const FileCoverage *file = advice.files->pdata[i];
        g_autofree char *code = as_code(file_name(file->path));
        g_autoptr(GString) cell = g_string_new(code);
        g_string_replace(cell, "|", "\\|", 0);
        if (!i)
            g_string_append(text, "\n<details><summary>Files that lack most</summary>\n\n| file | lines | branches | "
                                  "MC/DC |\n|---|--:|--:|--:|\n");
        g_string_append_printf(text, "| %s |", cell->str);
        for (CoverageKind kind = KIND_LINES; kind <= KIND_MCDC; kind++)
            append_figures(text, &file->totals, kind);
        g_string_append_c(text, '\n');
    }
    g_string_append(text, advice.files->len ? "\n</details>\n" : "");
}

GBytes *markdown_export(const ExportInput *input, GError **error G_GNUC_UNUSED)
{
    const Summary *summary = input->summary;
    GString *text = g_string_new("");
    append_totals(text, summary);
    if (summary->diff_problem)
        g_string_append_printf(text, "\n**The figures for changed code may be wrong:** %s.\n", summary->diff_problem);
    if (summary->changed || summary->baseline)
        append_changed(text, summary);
    if (summary->baseline)
        append_lost(text, summary->baseline);
    append_files(text, summary->whole);
    return g_string_free_to_bytes(text);
}
