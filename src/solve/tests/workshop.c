#include "solve/tests/workshop.h"

#include <ftw.h>
#include <stdio.h>

char *workshop_file(const Workshop *workshop, const char *name)
{
    return g_build_filename(workshop->folder, name, NULL);
}

bool workshop_compile(const Workshop *workshop, bool is_cxx, const GPtrArray *arguments, char **said)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, workshop->clang, is_cxx ? "--driver-mode=g++" : "--driver-mode=gcc",
                            "-Qunused-arguments", NULL);
    for (guint i = 0; i < arguments->len; i++)
        if (workshop->has_sanitizers || !strstr(arguments->pdata[i], "sanitize"))
            g_strv_builder_add(builder, arguments->pdata[i]);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    int status = 1;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, said, &status, NULL))
        *said = g_strconcat("error: cannot run ", workshop->clang, NULL);
    return !status;
}

static bool can_sanitize(const Workshop *workshop)
{
    g_autofree char *source = workshop_file(workshop, "empty.c"), *program = workshop_file(workshop, "empty"),
                    *said = NULL, *errors = NULL;
    g_file_set_contents(source, "int puts(const char *);\nint main(void) { return puts(\"runs\") < 0; }\n", -1, NULL);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_extend(arguments, &(GPtrArray){(void *[]){"-fsanitize=address,undefined", source, "-o", program}, 4},
                       NULL, NULL);
    return workshop_compile(workshop, false, arguments, &said) &&
           strstr(workshop_run(workshop, "empty", NULL, "", &errors), "runs");
}

bool workshop_open(Workshop *workshop, const char *clang, const char *library_folder, GError **error)
{
    *workshop = (Workshop){g_dir_make_tmp("footpath-XXXXXX", error), clang, library_folder, true};
    workshop->has_sanitizers = workshop->folder && can_sanitize(workshop);
    return workshop->folder;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

void workshop_close(const Workshop *workshop)
{
    nftw(workshop->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* A huge allocation ends the run, so that no test is offered that needs one. */
char **workshop_environment(const char *more)
{
    g_autofree char *options = g_strconcat("detect_leaks=0:symbolize=0:max_allocation_size_mb=16:quarantine_size_mb=16:"
                                           "malloc_context_size=0:detect_odr_violation=0:",
                                           more, NULL);
    char **environment = g_environ_setenv(g_get_environ(), "ASAN_OPTIONS", options, true);
    return g_environ_setenv(environment, "UBSAN_OPTIONS", "symbolize=0", true);
}

char *workshop_run(const Workshop *workshop, const char *name, const char *argument, const char *options, char **errors)
{
    g_autofree char *program = workshop_file(workshop, name);
    g_auto(GStrv) environment = workshop_environment(options);
    char *output = NULL;
    if (g_spawn_sync(workshop->folder, (char *[]){program, (char *)argument, NULL}, environment, 0, NULL, NULL, &output,
                     errors, NULL, NULL))
        return output;
    *errors = g_strdup("");
    return g_strdup("");
}
