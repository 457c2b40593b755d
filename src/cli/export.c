#include "cli/input.h"
#include "cli/measured.h"
#include "cli/output.h"
#include "cli/selection.h"
#include "render/cobertura.h"
#include "render/lcov.h"
#include "render/llvm_samples.h"
#include "render/pprof.h"

typedef enum { FORMAT_LCOV, FORMAT_COBERTURA, FORMAT_PPROF, FORMAT_LLVM, FORMAT_COUNT } Format;

static const char *const format_names[FORMAT_COUNT] = {"lcov", "cobertura", "pprof", "llvm"};

static char *lcov_version;

static bool has_lcov_2(void)
{
    g_autofree char *said = NULL;
    g_spawn_sync(NULL, (char *[]){"genhtml", "--version", NULL}, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, &said, NULL, NULL, NULL);
    return said && g_regex_match_simple("LCOV version [2-9]", said, G_REGEX_RAW, 0);
}

static GBytes *profile_as(Format format, Invocation *invocation, GError **error)
{
    if (measured_is_narrowed()) {
        fail(error, "%s takes none of --objects, --diff, --exceptions and --no-markers", format_names[format]);
        return NULL;
    }
    g_autoptr(Profile) profile = input_read_chosen(invocation, 1, error);
    g_autoptr(Project) project = profile ? input_project(profile) : NULL;
    g_autoptr(GPtrArray) subjects =
        project && (format == FORMAT_LLVM || input_needs_paths(project, input_title(invocation, 1), error))
            ? selection_of(project, error)
            : NULL;
    if (!subjects || format == FORMAT_LLVM)
        return subjects ? llvm_samples_of(subjects) : NULL;
    g_autoptr(HotPaths) hot = hot_paths_new(subjects, BY_WORK);
    return pprof_of(project, hot);
}

static void drop_binaries(GArray *files)
{
    for (guint i = files->len; i--;) {
        const FileCounts *file = &g_array_index(files, FileCounts, i);
        if (!file->functions->len || g_array_index(file->functions, FunctionCount, 0).line)
            continue;
        say("%s is left out: it has no source lines, and this format needs them", file_for_display(file->path));
        g_array_remove_index(files, i);
    }
}

static GBytes *coverage_as(Format format, Invocation *invocation, GError **error)
{
    g_auto(Measured) measured;
    if (!measured_read(&measured, invocation, 1, error))
        return NULL;
    g_autoptr(GArray) files = file_counts_of(measured.subjects, measured.scope);
    drop_binaries(files);
    measured_warn_of_missing_sources(&measured, "a tool that reads this will have");
    if (format == FORMAT_COBERTURA)
        return cobertura_of(files);
    uint64_t left_out = 0;
    GBytes *text = lcov_of(files, lcov_version ? g_str_equal(lcov_version, "2") : has_lcov_2(), &left_out, error);
    g_autofree char *branches = counted(left_out, "untaken outcome");
    if (left_out)
        say("leaving out %s, since lcov refuses a line that ran without making any of its decisions\n"
            "cover and export cobertura count them.",
            branches);
    return text;
}

static bool export_data(Invocation *invocation, GError **error)
{
    unsigned format = 0, version = 0;
    if (!choice_option("export", invocation->operands[0], format_names, FORMAT_COUNT, &format, error) ||
        !choice_option("--lcov-version", lcov_version, (const char *const[]){"1", "2"}, 2, &version, error) ||
        !output_file(invocation, error))
        return false;
    g_autoptr(GBytes) text = (format >= FORMAT_PPROF ? profile_as : coverage_as)((Format)format, invocation, error);
    return text && output_finish(invocation, text, error);
}

const Command export_command = {
    .name = "export",
    .operands = "lcov|cobertura|pprof|llvm -o FILE [DATA...]",
    .summary = "Write the same data for other tools",
    .details = "lcov and cobertura get the functions, lines and branches that cover counts. pprof gets paths.\n"
               "llvm is a sample profile, for a clang that cannot load footpath's plugin.\n\n"
               "Examples:\n  footpath export lcov -o app.info && genhtml --branch-coverage -o html app.info\n"
               "  footpath export cobertura -o coverage.xml --exclude tests\n"
               "  footpath export pprof -o app.pb.gz && pprof -http=: app.pb.gz\n"
               "  footpath export llvm -o app.prof && clang -O2 -fprofile-sample-use=app.prof app.c\n",
    .fewest_operands = 1,
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"lcov-version", 0, 0, G_OPTION_ARG_FILENAME, &lcov_version,
             "Write for this version of lcov (that of the genhtml on the PATH, or else 1)", "1|2"},
            {0},
        },
    .shared_options = {output_options, selection_options, measured_options, run_options, input_options},
    .run = export_data,
};
