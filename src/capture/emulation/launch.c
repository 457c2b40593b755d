#include "capture/emulation/launch.h"

#include "capture/program_file.h"

/* The loader's variables and QEMU's own would act on QEMU itself. Its option for them cannot hold a comma. */
static bool is_for_the_program_alone(const char *variable)
{
    return (g_str_has_prefix(variable, "LD_") || g_str_has_prefix(variable, "QEMU_")) && strchr(variable, '=') &&
           !strchr(variable, ',');
}

bool launch_plan(const SharedMemory *memory, const char *path, char *const *arguments, char *const *environment,
                 char ***new_arguments, char ***new_environment, GError **error)
{
    g_autoptr(GPtrArray) words = program_words(path, arguments, error);
    if (!words)
        return false;

    g_autoptr(GStrvBuilder) line = g_strv_builder_new(), variables = g_strv_builder_new();
    g_strv_builder_add_many(line, memory->emulator, "-cpu", "max", "-plugin", memory->plugin_option, "-0",
                            words->pdata[1], NULL);
    /* QEMU reverses them. */
    for (guint i = environment ? g_strv_length((char **)environment) : 0; i--;) {
        if (is_for_the_program_alone(environment[i]))
            g_strv_builder_add_many(line, "-E", environment[i], NULL);
        else
            g_strv_builder_add(variables, environment[i]);
    }
    g_strv_builder_add_many(line, "--", words->pdata[0], NULL);
    for (guint i = 2; i < words->len; i++)
        g_strv_builder_add(line, words->pdata[i]);
    *new_arguments = g_strv_builder_end(line);
    *new_environment = g_strv_builder_end(variables);
    return true;
}
