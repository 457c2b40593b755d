#include "cli/wrapper/freestanding.h"

#include "base/error.h"
#include "base/keywords.h"
#include "cli/wrapper/file_search.h"

static bool has_filter(const Request *request)
{
    for (guint i = 0; i < request->for_plugin->len; i++)
        if (g_str_has_prefix(request->for_plugin->pdata[i], "include=") ||
            g_str_has_prefix(request->for_plugin->pdata[i], "exclude="))
            return true;
    return false;
}

static bool brings_probes(const Request *request, const char *input)
{
    const char *dot = strrchr(input, '.');
    if (dot && IS_ONE_OF(dot, ".c", ".cc", ".cpp", ".cxx", ".C"))
        return !has_filter(request) && !request->is_feature_test;
    return file_has_text(input, "footpath2_register", SIZE_MAX);
}

bool freestanding_check(const Request *request, GError **error)
{
    if (!request->links || !request->links_statically || !request->drops_libc || request->names_libc ||
        !(settings_build_flags(&request->settings) & BUILDS_PROBES))
        return true;
    for (guint i = 0; i < request->inputs->len; i++)
        if (brings_probes(request, request->inputs->pdata[i]))
            return fail(error,
                        "%s is not supported in a static link: the probes in %s need the C library\n"
                        "  Build this program with plain clang, or leave its files out with --footpath-exclude.",
                        request->drops_libc, (const char *)request->inputs->pdata[i]);
    return true;
}
