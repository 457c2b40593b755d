#include "cli/output.h"

#include "format/container.h"
#include "render/json/json.h"

static char *output;

const GOptionEntry output_options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The file to write, or - for standard output", "FILE"},
    {0},
};

const char *output_file(const Invocation *invocation, GError **error)
{
    if (!output)
        fail(error, "%s needs -o FILE", invocation->command_line[1]);
    return output && output_check(invocation, "-o", output, error) ? output : NULL;
}

bool output_finish(const Invocation *invocation, GBytes *contents, GError **error)
{
    progress_end();
    if (!output_write(output, contents, error))
        return false;
    if (invocation->json)
        json_write_line(stdout, json_written(output, contents));
    return true;
}

bool output_is_standard(const char *file)
{
    return !g_strcmp0(file, "-");
}

bool output_check(const Invocation *invocation, const char *option, const char *file, GError **error)
{
    return !invocation->json || !output_is_standard(file) ||
           fail(error, "%s - and --json both need standard output", option);
}

bool output_write(const char *file, GBytes *contents, GError **error)
{
    if (!output_is_standard(file))
        return file_write(file, contents, error);
    /* command_invoke reports a failure. */
    if (g_bytes_get_size(contents))
        fwrite(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents), 1, stdout);
    return true;
}
