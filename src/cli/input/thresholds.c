#include "cli/input/thresholds.h"

#include "cli/input/selection.h"
#include "cli/settings.h"
#include "cli/values.h"
#include "render/words.h"

#include <math.h>

enum { MOST_FILES_NAMED = 10 };

/* Far below one line in a billion, and above the rounding of a percentage. */
static const double slack = 1e-9;

#define FILE_KIND(id, name, ...) ", " #name
#define FUNCTION_KIND FILE_KIND
static const char kind_names[] =
#include "analysis/coverage/kinds.def"
    ;
static const char threshold_help[] = "Exit with 1 below this; may repeat. KIND is one of:"
#undef FILE_KIND
#define FILE_KIND(id, name, ...) " " #name
#include "analysis/coverage/kinds.def"
    ;

static const char *const option_names[] = {
    [OF_TOTAL] = "fail-under", [OF_EACH_FILE] = "fail-under-each", [OF_LOST] = "max-lost"};

static GArray *thresholds;
static gboolean allow_empty;

static void add_threshold(Threshold threshold)
{
    thresholds = thresholds ? thresholds : g_array_new(false, false, sizeof(Threshold));
    /* The settings come after the command line. */
    threshold.is_from_settings = settings_gave(option_names[threshold.subject]);
    for (guint i = 0; threshold.is_from_settings && i < thresholds->len; i++) {
        const Threshold *other = &g_array_index(thresholds, Threshold, i);
        if (!other->is_from_settings && other->subject == threshold.subject && other->kind == threshold.kind)
            return;
    }
    g_array_append_val(thresholds, threshold);
}

static bool add_percentage(const char *option, const char *text, GError **error)
{
    Threshold check = {.subject = g_str_has_suffix(option, "each") ? OF_EACH_FILE : OF_TOTAL};
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    if (g_strv_length(parts) < 2)
        return fail(error, "%s %s: give KIND=PERCENT, as in lines=80", option, text);
    g_strdelimit(g_strstrip(parts[0]), "-", '_');
    while (check.kind < KIND_COUNT && !g_str_equal(parts[0], coverage_kinds[check.kind].name))
        check.kind++;
    if (check.kind == KIND_COUNT)
        return fail(error, "%s %s: there is no such kind\nThe kinds are %s.", option, text,
                    strchr(kind_names, ' ') + 1);
    check.limit = g_ascii_strtod(g_strstrip(parts[1]), NULL);
    if (!g_regex_match_simple("^(\\d+\\.?\\d*|\\.\\d+)(e-\\d+)?%?$", parts[1], G_REGEX_RAW, 0) || check.limit > 100)
        return fail(error, "%s %s: the percentage must be a number from 0 to 100", option, text);
    add_threshold(check);
    return true;
}

static gboolean add_percentages(const char *option, const char *list, void *data G_GNUC_UNUSED, GError **error)
{
    g_auto(GStrv) texts = g_strsplit(*list ? list : "\"\"", ",", -1);
    for (char **text = texts; *text; text++)
        if (!add_percentage(option, g_strstrip(*text), error))
            return false;
    return true;
}

static gboolean add_most_lost(const char *option, const char *text, void *data G_GNUC_UNUSED, GError **error)
{
    unsigned most = 0;
    if (!size_option(option, text, 0, G_MAXINT, &most, error))
        return false;
    add_threshold((Threshold){.subject = OF_LOST, .limit = most});
    return true;
}

const GOptionEntry threshold_options[] = {
    {"fail-under", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_percentages, threshold_help, "KIND=PERCENT"},
    {"fail-under-each", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_percentages,
     "The same, if any one file is below it", "KIND=PERCENT"},
    {"max-lost", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_most_lost,
     "Exit with 1 if --against finds more than N things lost", "N"},
    {"allow-empty", 0, 0, G_OPTION_ARG_NONE, &allow_empty, "Pass a threshold if --diff leaves nothing of its kind",
     NULL},
    {0},
};

bool thresholds_settle(const CoverageInput *input, bool is_about_one_path, GError **error)
{
    if (allow_empty && !input->changes && !settings_gave("allow-empty"))
        return fail(error, "--allow-empty needs --diff");
    for (guint i = thresholds ? thresholds->len : 0; i--;) {
        const ThresholdSubject subject = g_array_index(thresholds, Threshold, i).subject;
        const bool lacks_base = subject == OF_LOST && !base_is_wanted();
        if (g_array_index(thresholds, Threshold, i).is_from_settings && (lacks_base || selection_names_functions()))
            g_array_remove_index(thresholds, i);
        else if (lacks_base)
            return fail(error, "--max-lost needs --against");
        else if (is_about_one_path)
            return fail(error, "--path takes no --%s", option_names[subject]);
    }
    return true;
}

static bool has_run(const Project *project)
{
    for (guint i = 0; i < project->functions->len; i++)
        if (profiled_has_run(project->functions->pdata[i]))
            return true;
    return false;
}

/* "83.333%", or null if that is enough. */
static char *shortfall(const Threshold *check, const Totals *totals)
{
    const double percent = totals_percent(totals, check->kind);
    return percent + slack < check->limit
               ? g_strdup_printf("%s%g%%", totals_are_at_least(totals, check->kind) ? "at least " : "",
                                 floor(percent * 1000) / 1000)
               : NULL;
}

static char *failure_in_files(const Threshold *check, const GArray *files)
{
    g_autoptr(GString) list = g_string_new("");
    guint count = 0;
    for (guint i = 0; i < files->len; i++) {
        const FileCoverage *file = &g_array_index(files, FileCoverage, i);
        g_autofree char *percent = shortfall(check, &file->totals);
        if (percent && ++count <= MOST_FILES_NAMED)
            g_string_append_printf(list, "\n%s has %s", file_for_display(file->path), percent);
    }
    g_autofree char *short_files = counted(count, "file");
    return count ? g_strconcat("it is less in ", short_files, list->str,
                               count > MOST_FILES_NAMED ? "\n--by file lists the rest." : "", NULL)
                 : NULL;
}

/* Returns why the check fails, or null. */
static char *failure_of(const Threshold *check, const CoverageInput *input, const Coverage *coverage,
                        const Baseline *baseline)
{
    const Totals *totals = &coverage->totals;
    if (!has_run(input->loaded.project))
        return g_strdup("nothing has run");
    if (input->diff_problem)
        return g_strdup(input->diff_problem);
    if (check->subject == OF_LOST && (totals->kinds[KIND_LINES].total || input->changes))
        return baseline->lost->len > check->limit ? g_strdup_printf("%u lost", baseline->lost->len) : NULL;
    if (totals_left_out(totals, check->kind))
        return g_strdup(lack_text(totals, check->kind));
    if (isnan(totals_percent(totals, check->kind)))
        return allow_empty && input->changes
                   ? NULL
                   : g_strconcat("there is nothing to measure",
                                 input->changes ? "\n--allow-empty passes a diff that has nothing of a kind." : "",
                                 NULL);
    if (check->subject == OF_EACH_FILE)
        return failure_in_files(check, coverage->files);
    g_autofree char *percent = shortfall(check, totals);
    const bool has_templates =
        check->kind == KIND_FUNCTIONS && totals->kinds[KIND_FUNCTIONS].total != totals->kinds[KIND_DEFINITIONS].total;
    return percent ? g_strconcat("it is ", percent,
                                 has_templates
                                     ? "\nThat counts each instantiation. The kind definitions counts a template once."
                                     : "",
                                 NULL)
                   : NULL;
}

GArray *thresholds_check(const CoverageInput *input, const Coverage *coverage, const Baseline *baseline,
                         GPtrArray *failures)
{
    GArray *checks = thresholds ? g_array_copy(thresholds) : g_array_new(false, false, sizeof(Threshold));
    for (guint i = 0; i < checks->len; i++) {
        Threshold *check = &g_array_index(checks, Threshold, i);
        g_autofree char *failure = failure_of(check, input, coverage, baseline);
        const bool has_kind = check->subject != OF_LOST;
        check->passed = !failure;
        if (failure)
            g_ptr_array_add(failures, g_strdup_printf("--%s %s%s%g fails: %s", option_names[check->subject],
                                                      has_kind ? coverage_kinds[check->kind].name : "",
                                                      has_kind ? "=" : "", check->limit, failure));
    }
    return checks;
}
