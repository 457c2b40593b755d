#include "model/map/modes.h"

const ModeInfo mode_table[MODE_COUNT] = {
#define DERIVED_MODE(id, word, ...) {.name = #word, __VA_ARGS__},
#define MODE(id, word, help, ...) DERIVED_MODE(id, word, __VA_ARGS__)
#include "model/map/modes.def"
};

const char *mode_name_for(unsigned holdings)
{
    Mode mode = 0;
    while (!mode_holds(mode, holdings))
        mode++;
    return mode_table[mode].name;
}
