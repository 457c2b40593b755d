#include "cli/wrapper/request.h"

#include "base/error.h"
#include "cli/wrapper/options.h"
#include "cli/wrapper/runtime_folder.h"

#include <fnmatch.h>
#include <stdio.h>

Request request_new(void)
{
    return (Request){g_ptr_array_new(), g_ptr_array_new(),  g_ptr_array_new(), g_ptr_array_new(),
                     default_settings,  .makes_code = true, .links = true};
}

void request_clear(Request *request)
{
    g_ptr_array_unref(request->for_clang);
    g_ptr_array_unref(request->for_plugin);
    g_ptr_array_unref(request->dropped);
    g_ptr_array_unref(request->inputs);
}

bool names_feature_test(const char *path)
{
    static const char *const patterns[] = {
        "*/conftest.[cC]*",    "*/CMakeFiles/CMakeTmp/*",    "*/CMakeFiles/CMakeScratch/*",
        "*/CMakeFiles/cmTC_*", "*/CMakeFiles/*/CompilerId*", "*/meson-private/*",
    };
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (!fnmatch(patterns[i], absolute, 0))
            return true;
    return false;
}

bool request_read_own_flag(Request *request, const char *flag, GError **error)
{
    const char *option = flag + strlen(OWN_PREFIX), *equals = strchr(option, '=');
    const bool is_filter = (g_str_has_prefix(option, "include=") || g_str_has_prefix(option, "exclude=")) && equals[1];
    if (g_str_equal(option, "help")) {
        request->wants_help = true;
    } else if (g_str_equal(option, "version")) {
        request->wants_version = true;
    } else if (g_str_equal(option, "print-runtime")) {
        request->wants_runtime = true;
    } else if (is_filter || g_str_equal(option, "no-bitcode") || settings_read(&request->settings, option, error)) {
        g_ptr_array_add(request->for_plugin, (void *)option);
    } else {
        g_prefix_error(error, "%s: ", flag);
        return false;
    }
    return true;
}

bool request_check_settings(const Request *request, GError **error)
{
    const char *profile = request->settings.profile;
    if (!settings_check(&request->settings, error))
        return false;
    if (!profile || !request->has_inputs || !request->makes_code || g_file_test(profile, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *absolute = g_canonicalize_filename(profile, NULL);
    return fail(error, "--footpath-profile: %s does not exist%s", absolute,
                g_path_is_absolute(profile) ? "" : "\nA build that changes directory needs an absolute path.");
}

bool request_print_runtime(const Request *request, GError **error)
{
    g_autofree char *folder = runtime_folder(request->target, error);
    return folder && printf("%s/" RUNTIME_FILE "\n", folder) > 0;
}

bool request_answer(const Request *request, const char *wrapper)
{
    if (request->wants_version)
        puts("footpath " FOOTPATH_VERSION);
    if (request->wants_version || !request->wants_help)
        return request->wants_version;
    printf("Usage: %s [OPTION...] [COMPILER'S ARGUMENT...]\n\n%s.\n\n", wrapper, wrapper_summary);
    for (const GOptionEntry *option = wrapper_options; option->long_name; option++)
        printf("  --%s%s%s\n        %s.\n", option->long_name, option->arg_description ? "=" : "",
               option->arg_description ? option->arg_description : "", option->description);
    printf("\n%s", wrapper_details);
    return true;
}
