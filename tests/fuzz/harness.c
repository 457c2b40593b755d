#include "harness.h"

#include "base/intern.h"
#include "cli/command.h"
#include "format/container.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);

static char *scratch;

const char *scratch_path(const char *name)
{
    g_autofree char *path = g_build_filename(scratch, name, NULL);
    return intern(path);
}

const char *scratch_write(const char *name, const void *data, size_t size)
{
    const char *path = scratch_path(name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, S_IRWXU);
    g_autoptr(GBytes) contents = g_bytes_new_static(data, size);
    g_assert_true(file_write(path, contents, NULL));
    return path;
}

GBytes *contents_of(const char *path)
{
    GBytes *contents = file_read(path, NULL);
    g_assert_nonnull(contents);
    return contents;
}

void add_seed(const void *data, size_t size)
{
    static unsigned count;
    g_autofree char *name = g_strdup_printf("seeds/%u", count++);
    scratch_write(name, data, size);
}

void add_seed_text(const char *text)
{
    add_seed(text, strlen(text));
}

void add_seed_file(const char *path)
{
    g_autoptr(GBytes) contents = contents_of(path);
    add_seed(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
}

/* A command expects to be its process's only one. */
static void forget_options(const Command *command)
{
    gboolean json = false;
    g_autoptr(GArray) options = command_options(command, &json);
    for (const GOptionEntry *option = (const GOptionEntry *)options->data; option->long_name; option++) {
        if (option->arg == G_OPTION_ARG_NONE)
            *(gboolean *)option->arg_data = false;
        else if (option->arg == G_OPTION_ARG_FILENAME)
            g_clear_pointer((char **)option->arg_data, g_free);
        else if (option->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_clear_pointer((char ***)option->arg_data, g_strfreev);
    }
}

int ask(const char *words, const char *operand)
{
    g_autofree char *line = g_strconcat("footpath ", words, NULL);
    g_auto(GStrv) command_line = g_strsplit(line, " ", -1);
    for (char **word = command_line; *word; word++) {
        if (g_str_equal(*word, "%")) {
            g_free(*word);
            *word = g_strdup(operand);
        }
    }
    const Command *command = command_named(command_line[1]);
    const int status = command_invoke(command, command_line);
    forget_options(command);
    g_ptr_array_unref(take_said());
    return status;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* The seeds are one more corpus, unless libFuzzer has been given files to run. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    scratch = g_dir_make_tmp("footpath-fuzz-XXXXXX", NULL);
    atexit(remove_scratch);
    make_seeds();
    if (*argc < 2 || !g_file_test((*argv)[*argc - 1], G_FILE_TEST_IS_DIR))
        return 0;
    static GPtrArray *arguments;
    arguments = g_ptr_array_new_null_terminated(0, NULL, true);
    for (int i = 0; i < *argc; i++)
        g_ptr_array_add(arguments, (*argv)[i]);
    g_ptr_array_add(arguments, (void *)scratch_path("seeds"));
    *argc = (int)arguments->len;
    *argv = (char **)arguments->pdata;
    return 0;
}
