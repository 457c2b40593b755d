#include "target/target.h"

#include <glib.h>

extern const Target x86_64_target, aarch64_target;

static const Target *const targets[] = {&x86_64_target, &aarch64_target};

const Target *target_named(const char *triple)
{
    if (!g_str_has_suffix(triple, "-linux") && !g_str_has_suffix(triple, "-linux-gnu"))
        return NULL;
    if (g_str_has_prefix(triple, "arm64-"))
        return &aarch64_target;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_str_has_prefix(triple, targets[i]->architecture) && triple[strlen(targets[i]->architecture)] == '-')
            return targets[i];
    return NULL;
}

bool target_is_native(const Target *target)
{
    return g_str_equal(target->architecture, OWN_PROCESSOR);
}

bool target_may_switch_stacks(const Target *target, const char *assembly)
{
    /* It is asked of every piece of assembly, and most have no such letters. */
    return (strstr(assembly, "sp") || strstr(assembly, "SP")) &&
           g_regex_match_simple(target->stack_pattern, assembly, G_REGEX_RAW, 0);
}

static bool has_feature(const char *features, const char *feature)
{
    const size_t length = strlen(feature);
    const char *at = strstr(features, feature);
    while (at && at[length] && at[length] != ',')
        at = strstr(at + length, feature);
    return at;
}

char *target_improve(const Target *target, const char *code, const char *features)
{
    GString *text = g_string_new(code);
    for (const Improvement *each = target->improvements; each && each->feature; each++)
        if (has_feature(features, each->feature))
            g_string_replace(text, each->plain, each->better, 0);
    return g_string_free(text, false);
}
