#include "cli/input.h"
#include "cli/measured.h"
#include "cli/selection.h"
#include "format/container.h"
#include "render/cobertura.h"
#include "render/json.h"
#include "render/lcov.h"

static char *output;

static bool export_data(Invocation *invocation, GError **error)
{
    const char *format = invocation->operands[0];
    if (!g_str_equal(format, "lcov") && !g_str_equal(format, "cobertura"))
        return fail(error, "there is no format %s\nThe formats are lcov and cobertura.", format);
    const bool to_stdout = !g_strcmp0(output, "-");
    if (!output || (to_stdout && invocation->json))
        return fail(error, output ? "-o - and --json both need standard output" : "export needs -o FILE");
    g_auto(Measured) measured;
    if (!measured_read(&measured, invocation, 1, error))
        return false;

    g_autoptr(GArray) files = file_counts_of(measured.subjects, measured.scope);
    g_autoptr(GBytes) text = g_str_equal(format, "lcov") ? lcov_of(files, error) : cobertura_of(files);
    if (!text || !file_write(to_stdout ? "/dev/stdout" : output, text, error))
        return false;
    if (invocation->json)
        json_write_line(stdout, json_written(output, text));
    return true;
}

const Command export_command = {
    .name = "export",
    .operands = "lcov|cobertura -o FILE [DATA...]",
    .summary = "Write function, line and branch counts for other tools",
    .details = "All three are derived from the paths, and are those that cover counts.\n\n"
               "Examples:\n  footpath export lcov -o app.info && genhtml --branch-coverage -o html app.info\n"
               "  footpath export cobertura -o coverage.xml --exclude tests\n",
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
