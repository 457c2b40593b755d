/* What the wrapper and the front end have told the plugin about this compilation. */
#pragma once

#include "model/renames.h"
#include "model/settings.h"

const Settings *options_settings(void);

/* Whether paths that never finish are counted, and backtraces kept. */
static inline bool options_keep_frames(void)
{
    return options_settings()->mode == MODE_PATHS || options_settings()->is_flight_recorder;
}

/* Whether a trace's probes are to be placed when the whole program is linked. */
bool options_wait_for_linker(void);

/* The user asked for no debug info, and has line tables only so that calls have lines. */
bool options_strip_debug_info(void);

/* What -ffile-prefix-map, -ffile-compilation-dir and their -fcoverage- forms ask for. Call it once files are read. */
Renames *options_renames(void);
