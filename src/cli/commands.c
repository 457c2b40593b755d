#include "cli/command.h"

#include "cli/settings.h"

#include <errno.h>
#include <unistd.h>

#define COMMAND(name) extern const Command name##_command;
#include "cli/commands.def"
#undef COMMAND

const Command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
    NULL,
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
    if (options->len && settings_can_set((const GOptionEntry *)options->data))
        append_options(options, settings_options);
    const GOptionEntry shared = {"json", 0, 0, G_OPTION_ARG_NONE, json, "Print JSON alone on standard output", NULL};
    return g_array_append_val(options, shared);
}

const Command *command_named(const char *name)
{
    for (size_t i = 0; commands[i]; i++)
        if (g_str_equal(commands[i]->name, name))
            return commands[i];
    return NULL;
}

static bool parse(const Command *command, char ***arguments, Invocation *invocation, GError **error)
{
    gboolean json = false;
    g_autoptr(GArray) options = command_options(command, &json);
    g_autofree char *program = g_strconcat("footpath ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->details);
    g_option_context_set_strict_posix(context, command->takes_command);
    g_option_context_add_main_entries(context, (const GOptionEntry *)options->data, NULL);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(context, arguments, &problem))
        return fail(error, "%s\nSee footpath %s --help.", problem->message, command->name);

    const GOptionEntry *entries = (const GOptionEntry *)options->data;
    if (settings_can_set(entries) && !settings_apply(entries, invocation->command_line, error))
        return false;

    char **operands = *arguments + 1;
    operands += *operands && g_str_equal(*operands, "--");
    *invocation = (Invocation){invocation->command_line, operands,  g_strv_length(operands), json,
                               console_for(stdout),      EXIT_DONE, command->needs};
    if (invocation->operand_count < command->fewest_operands || invocation->operand_count > command->most_operands)
        return fail(error, "usage: footpath %s [OPTION...] %s\nSee footpath %s --help.", command->name,
                    command->operands, command->name);
    return true;
}

int command_invoke(const Command *command, char **command_line)
{
    g_auto(GStrv) copy = g_strdupv(command_line + 1);
    g_autoptr(GError) error = NULL;
    Invocation invocation = {.command_line = command_line};
    if (parse(command, &copy, &invocation, &error) && command->run(&invocation, &error) &&
        (fflush(stdout) || ferror(stdout)))
        fail(&error, "cannot write to standard output: %s", g_strerror(errno));
    progress_end();
    g_autofree char *settings = settings_summary();
    if (error)
        say("%s", error->message);
    if (settings && (error || invocation.status || isatty(STDERR_FILENO)))
        say("%s", settings);
    return error ? EXIT_BAD_INPUT : invocation.status;
}
