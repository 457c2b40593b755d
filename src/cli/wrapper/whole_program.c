#include "cli/wrapper/whole_program.h"

#include "abi/trace.h"

#include <unistd.h>

/* A flight recorder's frames belong to each unit, and the ids of paths gain nothing. */
bool whole_program_is_wanted(const Request *request)
{
    const Settings *settings = &request->settings;
    return settings_build_flags(settings) & BUILDS_TOKENS && settings->logging == LOG_EDGES &&
           !settings->is_flight_recorder && request->has_full_lto && !request->needs_early_code &&
           !access(LLD_PATH, X_OK);
}

static bool needs_plugin(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    const size_t size = file ? g_mapped_file_get_length(file) : 0;
    return size && memmem(g_mapped_file_get_contents(file), size, NEEDS_LINKER_PLUGIN, strlen(NEEDS_LINKER_PLUGIN));
}

bool whole_program_is_being_linked(const Request *request)
{
    for (guint i = 0; request->may_link_bitcode && i < request->inputs->len; i++)
        if (needs_plugin(request->inputs->pdata[i]))
            return true;
    return whole_program_is_wanted(request);
}
