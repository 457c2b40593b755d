#include "model/map/modes.h"

#include <glib.h>

const ModeInfo mode_table[MODE_COUNT] = {
#define DERIVED_MODE(id, word, ...) {.name = #word, __VA_ARGS__},
#define MODE(id, word, help, ...) DERIVED_MODE(id, word, __VA_ARGS__)
#include "model/map/modes.def"
};

const char *mode_name_for(unsigned data_flags)
{
    Mode mode = 0;
    while (mode < MODE_COUNT && !(mode_holds(mode, data_flags) && mode_table[mode].origin == MAPPED_WITH_PROBES))
        mode++;
    g_assert(mode < MODE_COUNT);
    return mode_table[mode].name;
}
