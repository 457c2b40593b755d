/* Usage: footpath-describe FOLDER. It writes what goes under share/ there. */
#include "cli/describe/describe.h"

static void write_file(const char *root, const char *folder, const char *name, char *owned)
{
    g_autofree char *text = owned, *parent = g_build_filename(root, folder, NULL);
    g_autofree char *path = g_build_filename(parent, name, NULL);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(parent, 0755);
    if (!g_file_set_contents(path, text, -1, &error)) {
        say("%s", error->message);
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return EXIT_BAD_INPUT;
    write_file(argv[1], "man/man1", "footpath.1", manual_of_command(NULL));
    write_file(argv[1], "man/man1", "footpath-cc.1", manual_of_wrappers());
    write_file(argv[1], "man/man1", "footpath-c++.1", manual_of_wrappers());
    for (const Command *const *command = commands; *command; command++) {
        g_autofree char *name = g_strconcat("footpath-", (*command)->name, ".1", NULL);
        write_file(argv[1], "man/man1", name, manual_of_command(*command));
    }
    for (const char *const *name = (const char *const[]){"footpath", "footpath-cc", "footpath-c++", NULL}; *name;
         name++)
        write_file(argv[1], "bash-completion/completions", *name, bash_completion());
    return EXIT_DONE;
}
