#include "cli/wrapper/whole_program.h"

#include "abi/trace.h"
#include "cli/wrapper/file_search.h"

#include <unistd.h>

/* A flight recorder's frames belong to each unit, and the ids of paths gain nothing. */
bool whole_program_is_wanted(const Request *request)
{
    const Settings *settings = &request->settings;
    return settings_build_flags(settings) & BUILDS_TOKENS && settings->logging == LOG_EDGES &&
           !settings->is_flight_recorder && request->has_full_lto && !request->needs_early_code &&
           !access(LLD_PATH, X_OK);
}

bool whole_program_is_being_linked(const Request *request)
{
    for (guint i = 0; request->may_link_bitcode && i < request->inputs->len; i++)
        if (file_has_text(request->inputs->pdata[i], NEEDS_LINKER_PLUGIN, SIZE_MAX))
            return true;
    return whole_program_is_wanted(request);
}
