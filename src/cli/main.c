#include "cli/command.h"

#include <errno.h>
#include <locale.h>

static void print_overview(FILE *stream)
{
    fputs("footpath shows which paths a C or C++ program takes.\n\n" FIRST_STEPS "\nCommands:\n", stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-11s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nfootpath COMMAND --help has each one's options and an example; footpath-cc --footpath-help has the "
          "compiler's.\n",
          stream);
}

static const Command *find_command(const char *name)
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

    char **operands = *arguments + 1;
    operands += *operands && g_str_equal(*operands, "--");
    *invocation = (Invocation){
        invocation->command_line, operands, g_strv_length(operands), json, page_for(stdout), EXIT_DONE, false};
    if (invocation->operand_count < command->fewest_operands || invocation->operand_count > command->most_operands)
        return fail(error, "usage: footpath %s [OPTION...] %s\nSee footpath %s --help.", command->name,
                    command->operands, command->name);
    return true;
}

static int invoke(const Command *command, char **command_line)
{
    g_auto(GStrv) copy = g_strdupv(command_line + 1);
    g_autoptr(GError) error = NULL;
    Invocation invocation = {.command_line = command_line};
    if (parse(command, &copy, &invocation, &error) && command->run(&invocation, &error) &&
        (fflush(stdout) || ferror(stdout)))
        fail(&error, "cannot write to standard output: %s", g_strerror(errno));
    progress_end();
    if (error)
        say("%s", error->message);
    return error ? EXIT_BAD_INPUT : invocation.status;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    if (argc > 2 && g_str_equal(argv[1], "help") && find_command(argv[2]))
        return invoke(find_command(argv[2]), (char *[]){argv[0], argv[2], "--help", NULL});
    if (argc < 2 || g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_overview(argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_BAD_INPUT : EXIT_DONE;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("footpath " FOOTPATH_VERSION);
        return EXIT_DONE;
    }
    const Command *command = find_command(argv[1]);
    if (!command) {
        say("there is no command %s\nfootpath --help lists them.", argv[1]);
        return EXIT_BAD_INPUT;
    }
    return invoke(command, argv);
}
