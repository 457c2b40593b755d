#include "cli/input.h"
#include "format/container.h"
#include "render/json.h"
#include "render/lcov.h"
#include "render/report.h"

static char *output;

static bool export_data(Invocation *invocation, GError **error)
{
    if (!g_str_equal(invocation->operands[0], "lcov"))
        return fail(error, "there is no format %s\nThe formats are: lcov.", invocation->operands[0]);
    const bool to_stdout = !g_strcmp0(output, "-");
    if (!output || (to_stdout && invocation->json))
        return fail(error, "export needs -o FILE");
    g_autoptr(Profile) profile = input_read_runs(invocation, 1, error);
    if (!profile)
        return false;
    g_autoptr(Project) project = input_project(profile);
    const Page notes = page_for(stderr);
    report_print_set_aside(&notes, project);
    input_warn_of_edits(profile, project->subjects);

    g_autoptr(GArray) files = file_counts_of(project->subjects);
    g_autoptr(GBytes) text = lcov_of(files, error);
    if (!text || !file_write(to_stdout ? "/dev/stdout" : output, text, error))
        return false;
    if (invocation->json)
        json_write_line(stdout, json_written(output, text));
    return true;
}

const Command export_command = {
    .name = "export",
    .operands = "lcov -o FILE [DATA...]",
    .summary = "Write function, line and branch counts for other tools",
    .details = "All three are derived from the paths.\n\nExample:\n  footpath export lcov -o app.info && genhtml "
               "--branch-coverage -o html app.info\n",
    .fewest_operands = 1,
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The file to write, or - for standard output", "FILE"},
            {0},
        },
    .run = export_data,
};
