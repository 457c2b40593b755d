#include "base/suggestion.h"
#include "cli/command.h"

#include <locale.h>
#include <malloc.h>

static void print_overview(FILE *stream)
{
    fputs("footpath shows which paths a C or C++ program takes.\n\n" FIRST_STEPS "\nCommands:\n", stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-11s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nfootpath COMMAND --help has each one's options and an example; footpath-cc --footpath-help has the "
          "compiler's.\n",
          stream);
}

static void tell_of_unknown(const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; commands[i]; i++)
        g_ptr_array_add(names, (void *)commands[i]->name);
    g_autofree char *suggestion = suggestion_for(name, names);
    say("there is no command %s\n%s", name, suggestion ? suggestion : "footpath --help lists them.");
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    /* Or the buffers of each traced thread go back to the kernel, only to be faulted in again for the next. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    if (argc > 2 && g_str_equal(argv[1], "help") && command_named(argv[2]))
        return command_invoke(command_named(argv[2]), (char *[]){argv[0], argv[2], "--help", NULL});
    if (argc < 2 || g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_overview(argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_BAD_INPUT : EXIT_DONE;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("footpath " FOOTPATH_VERSION);
        return EXIT_DONE;
    }
    const Command *command = command_named(argv[1]);
    if (!command) {
        tell_of_unknown(argv[1]);
        return EXIT_BAD_INPUT;
    }
    return command_invoke(command, argv);
}
