#include "target/target.h"

#include <glib.h>

extern const Target x86_64_target;

static const Target *const targets[] = {&x86_64_target};

const Target *target_named(const char *triple)
{
    if (!g_str_has_suffix(triple, "-linux") && !g_str_has_suffix(triple, "-linux-gnu"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_str_has_prefix(triple, targets[i]->architecture) && triple[strlen(targets[i]->architecture)] == '-')
            return targets[i];
    return NULL;
}
