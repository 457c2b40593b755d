#include "llvm/guidance.h"

#include "format/folder.h"
#include "llvm/options.h"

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

static void name_strangers(LLVMModuleRef module, const Guide *guide, const Unit *unit, const char *becomes)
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
    size_t length = 0;
    g_autofree char *note =
        g_strdup_printf("%s: what does not match the profile %s %s: %s", LLVMGetSourceFileName(module, &length),
                        options_settings()->profile, becomes, names->str);
    if (count)
        shim_note(note);
}

Guide *guidance_read(LLVMModuleRef module, const Unit *unit, const char *becomes)
{
    const char *path = options_settings()->profile;
    g_autoptr(GError) error = NULL;
    Profile *profile = path ? read_whole(path, &error) : NULL;
    if (error) {
        g_prefix_error(&error, "--footpath-profile: ");
        shim_fail(module, error->message);
    }
    Guide *guide = profile ? guide_new(profile) : NULL;
    if (guide)
        name_strangers(module, guide, unit, becomes);
    return guide;
}
