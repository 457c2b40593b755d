#include "cli/input/diff_impact.h"

#include "cli/input/diff.h"
#include "cli/input/selection.h"
#include "cli/settings.h"
#include "format/container.h"
#include "format/source.h"
#include "model/project/changed_files.h"
#include "model/project/newest.h"

static SourceFile as_recorded(const TestSet *set, const char *path)
{
    return (SourceFile){path, unit_source_hash(g_hash_table_lookup(set->files, path), path)};
}

static GString *string_of(GBytes *text)
{
    return g_string_new_len(g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text));
}

/* A diff does not show how its lines end, nor always whether the last one does. */
static GString *recorded_text_from(GBytes *now, const ChangedFile *file, uint64_t hash)
{
    static const char *const endings[] = {"\n", "\r\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autoptr(GString) text = changed_file_apply(file, now, true, endings[i]);
        const size_t length = strlen(endings[i]);
        if (text && text->len > length && source_hash(text->str, text->len - length) == hash)
            g_string_truncate(text, text->len - length);
        if (text && (text->len ? source_hash(text->str, text->len) : 0) == hash)
            return g_steal_pointer(&text);
    }
    return NULL;
}

/* The file on disk may be from before the diff, or from after it. */
static bool add_edited(Impact *impact, const ChangedFile *file, GError **error)
{
    const SourceFile recorded = as_recorded(impact->choice->set, file->path);
    g_autoptr(GBytes) now = file_read(file->path, NULL), carried = NULL;
    g_autoptr(GString) before = now ? recorded_text_from(now, file, recorded.hash) : NULL,
                       after = before ? string_of(now) : NULL;
    if (!before && source_read(impact->choice->set->profile, recorded, &carried) == SOURCE_FOUND) {
        before = string_of(carried);
        after = changed_file_apply(file, carried, false, "\n");
    }
    if (!before && !now)
        return fail(error,
                    "the diff cannot be checked against %s, which cannot be read\nRun in a checkout, or move the "
                    "sources with --remap.",
                    file->path);
    if (!after)
        return fail(error,
                    "the diff does not start from the %s that the tests were recorded with\n"
                    "Give the diff from the commit that was recorded to the files as they are now, or record again.",
                    file_for_display(file->path));
    impact_add_edited(impact, file, before, after);
    return true;
}

/* The settings' patterns say what coverage is about, and not what can break a test. */
static bool is_prose(const char *name)
{
    const FileFilter given = {NULL, settings_gave("exclude") ? NULL : selection_files().excludes};
    return !file_filter_passes(given, name) ||
           g_regex_match_simple("^(?!(.*/)?(test|spec|golden|fixture|sample|data)[^/]*/)(.*/)?"
                                "((README|CHANGELOG|CHANGES|NEWS|LICEN[CS]E|COPYING|AUTHORS|CONTRIBUTING)"
                                "(\\.(md|rst|txt|adoc))?|\\.gitignore)$",
                                name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void add_unmentioned(Impact *impact, const Changes *changes)
{
    const TestSet *set = impact->choice->set;
    g_autoptr(GHashTable) mentioned = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < changes->len; i++)
        g_hash_table_add(mentioned, (void *)((const ChangedFile *)changes->pdata[i])->path);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(set->files), (GCompareFunc)strcmp);
    for (const GList *link = paths; link; link = link->next) {
        const SourceFile recorded = as_recorded(set, link->data);
        g_autoptr(GBytes) now =
            recorded.hash && !g_hash_table_contains(mentioned, link->data) ? file_read(link->data, NULL) : NULL;
        if (now && source_hash(g_bytes_get_data(now, NULL), g_bytes_get_size(now)) != recorded.hash)
            impact_add_unplaced(impact, link->data, CAUSE_UNMENTIONED);
    }
}

static bool is_of_this_project(const Changes *changes, GError **error)
{
    const ChangedFile *stranger = NULL;
    for (guint i = 0; i < changes->len; i++) {
        const ChangedFile *file = changes->pdata[i];
        if (file->path || file->is_nearby)
            return true;
        stranger = !stranger && file->is_edit ? file : stranger;
    }
    return !stranger || fail(error, "the diff is of other source: it edits %s, which was not recorded and is not here",
                             changed_file_title(stranger));
}

bool impact_add_diff(Impact *impact, const char *name, GError **error)
{
    g_autoptr(GPtrArray) changes = diff_read(name, true, error);
    if (!changes || !changes_find_files(changes, impact->choice->set->files, error) ||
        !is_of_this_project(changes, error))
        return false;
    for (guint i = 0; i < changes->len; i++) {
        const ChangedFile *file = changes->pdata[i];
        const char *title = changed_file_title(file);
        if (!file->path)
            impact_add_unplaced(impact, title, is_prose(title) ? CAUSE_PROSE : CAUSE_UNKNOWN_FILE);
        else if (!file->is_edit || file->is_binary)
            impact_add_unplaced(impact, file->path, CAUSE_WHOLE_FILE);
        else if (!add_edited(impact, file, error))
            return false;
    }
    add_unmentioned(impact, changes);
    impact_finish(impact);
    return true;
}
