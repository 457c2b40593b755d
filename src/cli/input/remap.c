#include "cli/input/remap.h"

#include "base/file_names.h"
#include "cli/command.h"
#include "cli/settings.h"
#include "format/remap.h"

static Renames *renames;

static gboolean add_rename(const char *option, const char *rule, void *data G_GNUC_UNUSED, GError **error)
{
    g_auto(GStrv) folders = g_strsplit(rule, "=", 2);
    if (g_strv_length(folders) < 2 || !*folders[0] || !*folders[1])
        return fail(error, "%s %s: give OLD=NEW, as in /builds/app=.", option, rule);
    g_autofree char *to = file_resolve(folders[1]);
    renames = renames ? renames : renames_new();
    renames_add(renames, folders[0], to);
    return true;
}

const GOptionEntry remap_options[] = {
    {"remap", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_rename,
     "Take sources that were built in OLD to be in NEW; may repeat", "OLD=NEW"},
    {0},
};

void input_remap(Profile *profile)
{
    if (renames)
        profile_remap(profile, renames);
}

void input_rename_files(const Profile *profile)
{
    g_autoptr(GPtrArray) units = values_by_id(profile->units);
    for (guint i = 0; renames && i < units->len; i++)
        unit_rename_files(units->pdata[i], renames);
}

const char *input_renamed(const char *path)
{
    return renames ? renames_apply(renames, path) : path;
}

void warn_of_idle_renames(const Profile *profile)
{
    g_autoptr(GPtrArray) units = values_by_id(profile->units);
    const GArray *files = units->len ? ((const Unit *)units->pdata[0])->files : NULL;
    for (guint i = 0; renames && files && files->len && i < renames->len; i++) {
        const Rename *rule = &g_array_index(renames, Rename, i);
        if (!rule->used && !settings_gave("remap"))
            say("--remap: nothing was built in %s\nThe data has paths such as %s.", *rule->from ? rule->from : ".",
                g_array_index(files, SourceFile, 0).path);
    }
}
