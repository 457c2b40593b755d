/* Usage: footpath-describe FOLDER CLANG_VERSION.... It writes what goes under share/ there. */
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

static void describe_wrappers(const char *root, bool is_gcc, const char *suffix)
{
    const char *const wrappers[] = {is_gcc ? "footpath-gcc" : "footpath-cc", is_gcc ? "footpath-g++" : "footpath-c++"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        g_autofree char *name = g_strconcat(wrappers[i], suffix, NULL), *page = g_strconcat(name, ".1", NULL);
        write_file(root, "man/man1", page, manual_of_wrappers());
        write_file(root, "bash-completion/completions", name, bash_completion(name));
    }
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return EXIT_BAD_INPUT;
    write_file(argv[1], "man/man1", "footpath.1", manual_of_command(NULL));
    write_file(argv[1], "bash-completion/completions", "footpath", bash_completion("footpath"));
    describe_wrappers(argv[1], true, "");
    if (argc > 2)
        describe_wrappers(argv[1], false, "");
    for (int i = 2; i < argc; i++) {
        g_autofree char *suffix = g_strconcat("-", argv[i], NULL);
        describe_wrappers(argv[1], false, suffix);
    }
    for (const Command *const *command = commands; *command; command++) {
        g_autofree char *name = g_strconcat("footpath-", (*command)->name, ".1", NULL);
        write_file(argv[1], "man/man1", name, manual_of_command(*command));
    }
    return EXIT_DONE;
}
