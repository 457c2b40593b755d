#include "mapping/guidance.h"

#include "format/data.h"
#include "mapping/options.h"

enum { MOST_NAMED = 20 };

static Profile *read_whole(const char *path, GError **error)
{
    g_autoptr(Profile) profile = data_read(path, error);
    if (!profile)
        return NULL;
    g_autoptr(GArray) counts = profile_total_counts(profile);
    if (profile->problems->len)
        fail(error, "%s", (const char *)profile->problems->pdata[0]);
    else if (profile_is_of_memory(profile))
        fail(error, "%s is from --footpath-mode=memory, which counts no paths", path);
    else if (!counts->len)
        fail(error, "%s holds no counts: run the program that was built to record them", path);
    else
        return g_steal_pointer(&profile);
    return NULL;
}

char *guidance_mismatches(const Guide *guide, const Unit *unit)
{
    g_autoptr(GString) names = g_string_new("");
    guint count = 0;
    for (guint i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        if (guide_has_changed(guide, function) && ++count <= MOST_NAMED)
            g_string_append_printf(names, "%s%s", count > 1 ? ", " : "", function->short_name);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(names, " and %u more", count - MOST_NAMED);
    return count ? g_strdup(names->str) : NULL;
}

Guide *guidance_read(GError **error)
{
    const char *path = options_settings()->profile;
    Profile *profile = path ? read_whole(path, error) : NULL;
    g_prefix_error(error, "--footpath-profile: ");
    return profile ? guide_new(profile) : NULL;
}
