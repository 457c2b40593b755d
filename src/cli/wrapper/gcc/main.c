/* footpath-gcc and footpath-g++: GCC, with the plugin when it compiles and the runtime when it links. */
#include "base/file_names.h"
#include "base/keywords.h"
#include "cli/wrapper/compiler_cache.h"
#include "cli/wrapper/gcc/steps.h"
#include "cli/wrapper/request.h"

#include <fcntl.h>
#include <stdio.h>

/* What GCC starts the wrapper with, and how the wrapper's own flags reach it then. */
#define STEP_FLAG OWN_PREFIX "step"
#define FLAGS_VARIABLE "FOOTPATH_GCC_FLAGS"
#define FEATURE_TEST_FLAG OWN_PREFIX "feature-test"

static int refuse(const GError *error)
{
    fprintf(stderr, WRAPPER_NAME ": error: %s\n", error->message);
    return EXIT_BAD_USAGE;
}

static bool check_for_gcc(const Request *request, GError **error)
{
    const Mode mode = request->settings.mode;
    if (!mode_info(mode)->works_with_gcc)
        return fail(error, "--footpath-mode=%s needs LLVM\n  Build with footpath-cc or footpath-c++ for that mode.",
                    mode_info(mode)->name);
    return !request->settings.counts_callees ||
           fail(error, "--footpath-callees needs LLVM\n  Build with footpath-cc or footpath-c++.");
}

/* The first on the PATH that is not this program, under another name. */
static char *find_driver(void)
{
    const char *given = g_getenv("FOOTPATH_GCC"), *last = given ? g_strrstr(given, "gcc") : NULL;
    if (last)
        return g_strdup_printf("%.*s" DRIVER "%s", (int)(last - given), given, last + strlen("gcc"));
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin", ":", -1);
    g_autofree char *self = file_resolve("/proc/self/exe");
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(**folder ? *folder : ".", DRIVER, NULL), *target = file_resolve(path);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !g_str_equal(target, self))
            return g_steal_pointer(&path);
    }
    return g_strdup(DRIVER);
}

static int run_step(char **command)
{
    Request request = request_new();
    g_auto(GStrv) flags = g_strsplit(g_getenv(FLAGS_VARIABLE) ? g_getenv(FLAGS_VARIABLE) : "", "\n", -1);
    for (char **flag = flags; *flag && **flag; flag++)
        if (g_str_equal(*flag, FEATURE_TEST_FLAG))
            request.is_feature_test = true;
        else
            request_read_own_flag(&request, *flag, NULL);
    return step_run(&request, command);
}

/* With these, GCC would preprocess in a step of its own, and the plugin would see no macros. */
static bool splits_compilation(const char *word)
{
    return IS_ONE_OF(word, "-save-temps", "--save-temps", "-no-integrated-cpp") ||
           g_str_has_prefix(word, "-save-temps=");
}

/* A run of plain GCC writes them. It is silent, since the real run that follows meets the same errors. */
static void save_temps(GPtrArray *command, const char *flag)
{
    g_ptr_array_add(command, (void *)flag);
    g_spawn_sync(NULL, (char **)command->pdata, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                 NULL, NULL);
    g_ptr_array_remove_index(command, command->len - 1);
}

static bool read_arguments(Request *request, char **words, GPtrArray *command, GString *own, GError **error)
{
    for (char **word = words; *word; word++) {
        if (g_str_has_prefix(*word, OWN_PREFIX)) {
            if (!request_read_own_flag(request, *word, error))
                return false;
            g_string_append_printf(own, "%s\n", *word);
        } else if (splits_compilation(*word) && !g_strv_contains((const char *const *)words, "-")) {
            request->save_temps = *word;
        } else {
            g_ptr_array_add(command, *word);
        }
        const bool is_output = word > words && g_str_equal(word[-1], "-o");
        request->output = is_output && !g_str_equal(*word, "-") ? *word : request->output;
        request->has_inputs |= **word != '-' && !is_output;
        request->is_feature_test |= **word != '-' && names_feature_test(*word);
        request->only_preprocesses |= g_str_equal(*word, "-E");
        request->moves_paths |= g_str_has_prefix(*word, "-ffile-prefix-map=");
    }
    request->makes_code = !request->only_preprocesses;
    return check_for_gcc(request, error) && request_check_settings(request, error);
}

int main(int argc, char **argv)
{
    if (argc > 2 && g_str_equal(argv[1], STEP_FLAG))
        return run_step(argv + 2);
    Request request = request_new();
    GPtrArray *command = g_ptr_array_new_null_terminated(0, NULL, true);
    GString *own = g_string_new("");
    GError *error = NULL;
    g_ptr_array_add(command, find_driver());
    if (!read_arguments(&request, argv + 1, command, own, &error))
        return refuse(error);
    if (request.wants_runtime) {
        char *triple = NULL;
        g_spawn_sync(NULL, (char *[]){command->pdata[0], "-dumpmachine", NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                     &triple, NULL, NULL, NULL);
        request.target = triple ? target_named(g_strstrip(triple)) : NULL;
        return request_print_runtime(&request, &error) ? 0 : refuse(error);
    }
    if (request_answer(&request, WRAPPER_NAME))
        return 0;
    if (request.save_temps)
        save_temps(command, request.save_temps);
    g_setenv(FLAGS_VARIABLE, g_string_append(own, request.is_feature_test ? FEATURE_TEST_FLAG : "")->str, true);
    const char *self = file_resolve("/proc/self/exe");
    /* GCC splits the wrapper's command at commas. */
    if (strchr(self, ','))
        self = g_strdup_printf("/proc/self/fd/%d", open(self, O_PATH));
    /* CMake reads the linker's command from what -v prints. */
    if (!request.is_feature_test || !g_strv_contains((const char *const *)argv, "-v")) {
        g_ptr_array_insert(command, 1, "-wrapper");
        g_ptr_array_insert(command, 2, g_strconcat(self, "," STEP_FLAG, NULL));
    }
    request.compiler = g_getenv("FOOTPATH_GCC");
    if (compiler_cache_is_asking(&request))
        return compiler_cache_preprocess(&request, (char **)command->pdata, file_beside_program(LIBRARY_FROM_BINARY));
    become((char **)command->pdata);
}
