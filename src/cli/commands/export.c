#include "cli/input/base.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/source_lines.h"
#include "cli/input/warnings.h"
#include "cli/output.h"
#include "cli/values.h"
#include "model/project/newest.h"
#include "render/export/formats.h"

static char *lcov_version;

/* 2 means the newest, unless the one that is installed could not read that. */
static LcovVersion choose_lcov_version(void)
{
    if (lcov_version && !g_str_equal(lcov_version, "2"))
        return *lcov_version == '1' ? LCOV_1 : LCOV_2_0;
    g_autofree char *said = NULL;
    g_spawn_sync(NULL, (char *[]){"genhtml", "--version", NULL}, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, &said, NULL, NULL, NULL);
    if (said && g_regex_match_simple("LCOV version 2\\.[01]\\b", said, G_REGEX_RAW, 0))
        return LCOV_2_0;
    return lcov_version || (said && g_regex_match_simple("LCOV version [2-9]", said, G_REGEX_RAW, 0)) ? LCOV_2_2
                                                                                                      : LCOV_1;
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

static bool load(const ExportFormat *format, CoverageInput *input, Invocation *invocation, GError **error)
{
    invocation->needs = format->needs;
    const char *option = !format->is_summary && base_is_wanted() ? "against"
                         : format->is_of_coverage                ? NULL
                                                                 : coverage_option_given((const char *const[]){NULL});
    if (option)
        return fail(error, "%s takes no --%s", format->name, option);
    if (!format->is_of_coverage)
        return profile_load(&input->loaded, invocation, (LoadPlan){.first = 1, .may_be_empty = true}, error);
    return coverage_input_load(input, invocation, 1, error);
}

static const GPtrArray *find_source(const Summary *summary, const char *path)
{
    for (guint i = 0; i < summary->project->functions->len; i++) {
        const FunctionProfile *profiled = summary->project->functions->pdata[i];
        if (profiled->function->at.file == path)
            return source_as_built(summary->project->profile,
                                   (SourceFile){path, unit_source_hash(profiled->unit, path)})
                .lines;
    }
    return NULL;
}

static GBytes *write_summary(const ExportFormat *format, Invocation *invocation, const CoverageInput *input,
                             GError **error)
{
    const GPtrArray *functions = input->loaded.functions;
    g_autoptr(Scope) everything = scope_new(functions, coverage_scope_options(input->loaded.profile), error);
    g_autoptr(Coverage) whole = everything ? coverage_new(functions, everything, (CoverageDetail){0}) : NULL,
                        changed = input->changes ? coverage_new(functions, input->scope, (CoverageDetail){0}) : NULL;
    g_auto(Base) base = {0};
    if (!whole || !base_load(&base, invocation, input, whole, false, error))
        return NULL;
    const Summary summary = {whole, changed, input->diff_problem, base.baseline, input->loaded.project, find_source};
    return format->write(&(ExportInput){.summary = &summary}, error);
}

static GBytes *write_data(const ExportFormat *format, const CoverageInput *input, GError **error)
{
    g_autoptr(GArray) files = input->scope ? file_counts_of(input->loaded.functions, input->scope) : NULL;
    if (files) {
        drop_binaries(files);
        warn_of_missing_sources(input->loaded.profile, input->loaded.functions, "a tool that reads this will have");
    }
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    GBytes *text = format->write(
        &(ExportInput){input->loaded.project, input->loaded.functions, files, NULL, choose_lcov_version, notes}, error);
    for (guint i = 0; i < notes->len; i++)
        say("%s", (const char *)notes->pdata[i]);
    return text;
}

static bool export_data(Invocation *invocation, GError **error)
{
    const char *names[EXPORT_COUNT];
    for (size_t i = 0; i < EXPORT_COUNT; i++)
        names[i] = export_formats[i].name;
    unsigned chosen = 0, version = 0;
    g_auto(CoverageInput) input = {0};
    if (!choice_option("export", invocation->operands[0], names, EXPORT_COUNT, &chosen, error) ||
        !choice_option("--lcov-version", lcov_version, (const char *const[]){"1", "2", "2.0"}, 3, &version, error) ||
        !output_file(invocation, error) || !load(&export_formats[chosen], &input, invocation, error))
        return false;
    const ExportFormat *format = &export_formats[chosen];
    g_autoptr(GBytes) text =
        format->is_summary ? write_summary(format, invocation, &input, error) : write_data(format, &input, error);
    return text && output_finish(invocation, text, error);
}

static const char operands[] =
#define EXPORT(name, ...) "|" #name
#include "render/export/formats.def"
    " -o FILE [DATA...]";

const Command export_command = {
    .name = "export",
    .operands = &operands[1],
    .summary = "Write the same data for other tools",
    .details = "lcov, cobertura and sonar get what cover counts. markdown is a summary for a pull request.\n"
               "pprof gets paths, and sampled stacks. folded gets those stacks, for flame-graph tools.\n"
               "llvm is a sample profile, for a clang that cannot load footpath's plugin.\n\n"
               "Examples:\n  footpath export lcov -o app.info && genhtml --branch-coverage -o html app.info\n"
               "  footpath export cobertura -o coverage.xml --exclude tests\n"
               "  git diff origin/main... | footpath export markdown -o summary.md --diff - --against main.footpath\n"
               "  footpath export pprof -o app.pb.gz && pprof -http=: app.pb.gz\n"
               "  footpath export folded -o app.folded && flamegraph.pl app.folded > app.svg\n"
               "  footpath export llvm -o app.prof && clang -O2 -fprofile-sample-use=app.prof app.c\n",
    .fewest_operands = 1,
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"lcov-version", 0, 0, G_OPTION_ARG_FILENAME, &lcov_version,
             "Write for this version of lcov; 2.0 has no MC/DC (that of the genhtml on the PATH, or else 1)",
             "1|2|2.0"},
            {0},
        },
    .shared_options = {output_options, base_options, selection_options, coverage_options, run_options, remap_options},
    .run = export_data,
};
