#include "cli/wrapper/runtime_folder.h"

#include "base/error.h"
#include "base/file_names.h"

char *runtime_folder(const Target *target, GError **error)
{
    g_autofree char *own = file_beside_program(LIBRARY_FROM_BINARY);
    if (!target || target_is_native(target))
        return g_steal_pointer(&own);
    g_autofree char *folder = g_strdup_printf("%s/%s-linux-gnu", own, target->architecture),
                    *library = g_build_filename(folder, RUNTIME_FILE, NULL);
    if (g_file_test(library, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&folder);
    fail(error, "the runtime for %s is missing: %s\n  Build footpath %s.", target->architecture, library,
         g_str_equal(OWN_PROCESSOR, "x86_64") ? "with scripts/build all" : "on such a machine, and copy it from there");
    return NULL;
}
