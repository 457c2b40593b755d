#include "cli/input.h"
#include "cli/measured.h"
#include "cli/selection.h"
#include "format/container.h"
#include "render/cobertura.h"
#include "render/json.h"
#include "render/lcov.h"
#include "render/llvm_samples.h"
#include "render/pprof.h"

static char *output;

typedef enum { FORMAT_LCOV, FORMAT_COBERTURA, FORMAT_PPROF, FORMAT_LLVM, FORMAT_COUNT } Format;

static const char *const format_names[FORMAT_COUNT] = {"lcov", "cobertura", "pprof", "llvm"};

static GBytes *profile_as(Format format, Invocation *invocation, GError **error)
{
    if (measured_is_narrowed()) {
        fail(error, "%s takes none of --objects, --diff, --exceptions and --no-markers", format_names[format]);
        return NULL;
    }
    g_autoptr(Profile) profile = input_read_runs(invocation, 1, error);
    g_autoptr(Project) project = profile ? input_project(profile) : NULL;
    g_autoptr(GPtrArray) subjects = project && (format == FORMAT_LLVM || input_needs_paths(project, "the data", error))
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
    return format == FORMAT_LCOV ? lcov_of(files, error) : cobertura_of(files);
}

static bool export_data(Invocation *invocation, GError **error)
{
    unsigned format = 0;
    if (!choose_name(invocation->operands[0], format_names, FORMAT_COUNT, &format, error)) {
        g_prefix_error(error, "there is no format %s: ", invocation->operands[0]);
        return false;
    }
    const bool to_stdout = !g_strcmp0(output, "-");
    if (!output || (to_stdout && invocation->json))
        return fail(error, output ? "-o - and --json both need standard output" : "export needs -o FILE");
    g_autoptr(GBytes) text = (format >= FORMAT_PPROF ? profile_as : coverage_as)((Format)format, invocation, error);
    if (!text || !file_write(to_stdout ? "/dev/stdout" : output, text, error))
        return false;
    if (invocation->json)
        json_write_line(stdout, json_written(output, text));
    return true;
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
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The file to write, or - for standard output", "FILE"},
            {0},
        },
    .shared_options = {selection_options, measured_options, input_options},
    .run = export_data,
};
