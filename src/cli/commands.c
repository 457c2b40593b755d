#include "cli/command.h"

const Command *const commands[] = {
    &report_command,     &show_command,
    &html_command,       &cover_command,
    &complexity_command, &solve_command,
    &diff_command,       &locate_command,
    &where_command,      &trace_command,
    &check_command,      &sequences_command,
    &simulate_command,   &branches_command,
    &inspect_command,    &speculate_command,
    &run_command,        &runs_command,
    &reset_command,      &merge_command,
    &export_command,     NULL,
};

static void append_options(GArray *options, const GOptionEntry *list)
{
    for (; list && list->long_name; list++)
        g_array_append_val(options, *list);
}

GArray *command_options(const Command *command, gboolean *json) /* NOLINT(readability-non-const-parameter) */
{
    GArray *options = g_array_new(true, true, sizeof(GOptionEntry));
    append_options(options, command->options);
    for (size_t i = 0; i < G_N_ELEMENTS(command->shared_options); i++)
        append_options(options, command->shared_options[i]);
    const GOptionEntry shared = {"json", 0, 0, G_OPTION_ARG_NONE, json, "Print JSON alone on standard output", NULL};
    return g_array_append_val(options, shared);
}

bool size_option(const char *option, const char *text, unsigned least, unsigned most, unsigned *number, GError **error)
{
    guint64 value = *number;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL))
        return fail(error, "%s must be a whole number from %u to %u", option, least, most);
    *number = (unsigned)value;
    return true;
}
