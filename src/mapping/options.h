/* What the wrapper and the front end have told the plugin about this compilation. */
#pragma once

#include "mapping/settings.h"
#include "model/map/renames.h"

const Settings *options_settings(void);

/* Whether this compilation has any of these BuildFlags. */
static inline bool options_build(unsigned build_flags)
{
    return settings_build_flags(options_settings()) & build_flags;
}

static inline bool options_use(Technique technique)
{
    return !options_settings()->is_off[technique];
}

/* Whether a trace's probes are to be placed when the whole program is linked. */
bool options_wait_for_linker(void);

/* Whether this compilation ends in machine code alone, and leaves no bitcode for another to finish. */
bool options_make_machine_code(void);

/* Whether it optimises, and whether thread-local storage is reached in the usual way. */
bool options_optimize(void);
bool options_have_plain_storage(void);

/* The user asked for no debug info, and has line tables only so that calls have lines. */
bool options_strip_debug_info(void);

/* What -ffile-prefix-map, -ffile-compilation-dir and their -fcoverage- forms ask for. Call it once files are read. */
Renames *options_renames(void);
