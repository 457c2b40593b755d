#include "format/source_status.h"

#include "format/container.h"
#include "model/project/history.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    Profile *profile;
    const History *history;
    GHashTable *missing; /* The paths that are not on disk. */
} SourceChecker;

static void note(const SourceChecker *checker, const char *path, uint64_t hash)
{
    const FileHistory *file = g_hash_table_lookup(checker->history->files, path);
    const SourceStatus *known = profile_source_status_of(checker->profile, path);
    const SourceStatus source_status = {path, hash, MAX(file->built_ns, known ? known->as_of_ns + 1 : 0)};
    profile_add_source_status(checker->profile, g_memdup2(&source_status, sizeof source_status));
}

/* A file that is some older text shows that the newer build is a copy of an old program, or that an edit is undone. */
static void look_at_texts(const SourceChecker *checker)
{
    g_autoptr(GHashTable) hashes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < checker->history->units->len; i++) {
        const GArray *files = g_array_index(checker->history->units, DatedUnit, i).unit->files;
        for (guint j = 0; j < files->len; j++) {
            const SourceFile source = g_array_index(files, SourceFile, j);
            const FileHistory *file = g_hash_table_lookup(checker->history->files, source.path);
            if (!g_hash_table_contains(hashes, source.path)) {
                if (source.hash && access(source.path, F_OK) && errno == ENOENT)
                    g_hash_table_add(checker->missing, (void *)source.path);
                g_autoptr(GBytes) text = file->has_versions || file->is_deleted ? file_read(source.path, NULL) : NULL;
                const uint64_t hash = text ? source_hash(g_bytes_get_data(text, NULL), g_bytes_get_size(text)) : 0;
                g_hash_table_insert(hashes, (void *)source.path, GSIZE_TO_POINTER(hash));
            }
            if (source.hash && g_hash_table_lookup(hashes, source.path) == GSIZE_TO_POINTER(source.hash) &&
                (file->is_deleted || file->hash != source.hash)) {
                note(checker, source.path, source.hash);
                g_hash_table_insert(hashes, (void *)source.path, NULL);
            }
        }
    }
}

/* Appends the build's missing files. Returns whether it also has one that is there, and so was made in this tree. */
static bool sort_files(const SourceChecker *checker, const Build *build, GPtrArray *missing)
{
    bool is_here = false;
    for (guint i = 0; i < build->units->len; i++) {
        const Unit *unit = g_hash_table_lookup(checker->profile->units, &g_array_index(build->units, uint64_t, i));
        for (guint j = 0; unit && j < unit->files->len; j++) {
            const SourceFile *source = &g_array_index(unit->files, SourceFile, j);
            const bool is_missing = g_hash_table_contains(checker->missing, source->path);
            if (is_missing && missing)
                g_ptr_array_add(missing, (void *)source->path);
            /* A library's headers are on every machine. */
            is_here |= !is_missing && source->hash && (!unit->main_file || unit->main_file == source->path) &&
                       !unit_is_outline(unit);
        }
    }
    return is_here;
}

static uint64_t last_link_here(const SourceChecker *checker, const GPtrArray *builds)
{
    uint64_t last = 0;
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        if (!build->is_object && build_made_ns(build) > last && !access(build->path, F_OK) &&
            sort_files(checker, build, NULL))
            last = build_made_ns(build);
    }
    return last;
}

/* By the program's path. One that has never started may be about to. */
static GHashTable *last_uses(const GPtrArray *builds)
{
    GHashTable *uses = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        const uint64_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, build->path));
        const uint64_t use = build->is_object ? build_made_ns(build) : build->started_ns;
        g_hash_table_insert(uses, (void *)build->path, GSIZE_TO_POINTER(MAX(known, use)));
    }
    return uses;
}

/* A build system leaves the program of a deleted source behind, but it also deletes sources that it has generated. */
static bool is_retired(const SourceChecker *checker, const Build *build)
{
    for (guint i = 0; i < build->units->len; i++) {
        const Unit *unit = g_hash_table_lookup(checker->profile->units, &g_array_index(build->units, uint64_t, i));
        for (guint j = 0; unit && g_hash_table_contains(checker->missing, unit->main_file) && j < unit->functions->len;
             j++)
            if (g_str_equal(((const Function *)unit->functions->pdata[j])->symbol, "main"))
                return true;
    }
    return build->is_object || access(build->path, F_OK);
}

/*
 * A file may be missing because it was generated, or because this is another machine. It counts as deleted only if
 * each program that had it has been rebuilt here without it, or is retired and unused since another was built here.
 */
static void look_for_deletions(const SourceChecker *checker)
{
    g_autoptr(GPtrArray) builds = values_by_id(checker->profile->builds), deleted = g_ptr_array_new(),
                         kept = g_ptr_array_new();
    g_autoptr(GHashTable) uses = last_uses(builds);
    const uint64_t last_link = last_link_here(checker, builds);
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i], *newest = g_hash_table_lookup(checker->history->programs, build->path);
        const uint64_t use = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, build->path));
        g_autofree char *folder = g_path_get_dirname(build->path);
        const bool is_here = sort_files(checker, newest, NULL),
                   is_idle = use && use < last_link && is_retired(checker, newest);
        sort_files(checker, build,
                   (is_here && build != newest) || (is_idle && (is_here || !access(folder, F_OK))) ? deleted : kept);
    }
    for (guint i = 0; i < kept->len; i++)
        g_hash_table_remove(checker->missing, kept->pdata[i]);
    for (guint i = 0; i < deleted->len; i++) {
        const FileHistory *file = g_hash_table_lookup(checker->history->files, deleted->pdata[i]);
        if (g_hash_table_remove(checker->missing, deleted->pdata[i]) && !file->is_deleted)
            note(checker, deleted->pdata[i], 0);
    }
}

void profile_look_at_sources(Profile *profile)
{
    if (g_hash_table_size(profile->builds) < 2)
        return;
    g_auto(History) history = history_of(profile);
    g_autoptr(GHashTable) missing = g_hash_table_new(NULL, NULL);
    const SourceChecker checker = {profile, &history, missing};
    look_at_texts(&checker);
    if (g_hash_table_size(missing))
        look_for_deletions(&checker);
}
