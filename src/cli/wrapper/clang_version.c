#include "cli/wrapper/clang_version.h"

#include "cli/wrapper/file_search.h"

#include <errno.h>
#include <unistd.h>

enum { BYTES_BEFORE_CODE = 1 << 20 };

/* Starting clang to ask would double the time that a small file takes. */
static bool names_library_of(const char *path, const char *version)
{
    g_autofree char *library = g_strconcat("libclang-cpp.so.", version, NULL);
    return file_has_text(path, library, BYTES_BEFORE_CODE);
}

#define WHAT_TO_DO "\n  Install the package clang-%s."

bool clang_check_version(const char *path, const char *version, GError **error)
{
    if (access(path, X_OK))
        return fail(error, "cannot run %s: %s" WHAT_TO_DO, path, g_strerror(errno), version);
    if (names_library_of(path, version))
        return true;
    g_autofree char *answer = NULL;
    g_spawn_sync(NULL, (char *[]){(char *)path, "-dumpversion", NULL}, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                 &answer, NULL, NULL, NULL);
    if (!answer || !g_ascii_isdigit(*answer))
        return fail(error, "%s does not give its version, and the plugin was built for clang %s" WHAT_TO_DO, path,
                    version, version);
    answer[strcspn(answer, ".\n")] = '\0';
    return g_str_equal(answer, version) ||
           fail(error, "%s is version %s, and the plugin was built for clang %s" WHAT_TO_DO, path, answer, version,
                version);
}
