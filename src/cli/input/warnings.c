#include "cli/input/warnings.h"

#include "abi/files.h"
#include "base/file_names.h"
#include "cli/command.h"
#include "cli/input/remap.h"
#include "format/source.h"
#include "model/project/newest.h"
#include "render/text/report.h"
#include "render/words.h"

enum { MOST_EDITS_NAMED = 5, MOST_PATHS_FOR_ONE_COLD = 100 };

static void warn_of_cold_paths(const Project *project)
{
    const FunctionProfile *worst = NULL;
    uint64_t all = 0, cold = 0;
    for (guint i = 0; i < project->functions->len; i++) {
        const FunctionProfile *profiled = project->functions->pdata[i];
        all += profiled_path_count(profiled);
        cold += profiled->cold;
        worst = !worst || profiled->cold > worst->cold ? profiled : worst;
    }
    if (cold <= all / MOST_PATHS_FOR_ONE_COLD)
        return;
    g_autofree char *title = profiled_title(worst);
    say("the guide no longer fits: %.1f%% of the paths that ran were cold, and %.1f%% of those of %s\n"
        "Record a new one on inputs like these, and rebuild.",
        100 * (double)cold / (double)all, 100 * (double)worst->cold / (double)profiled_path_count(worst), title);
}

void warn_of_gaps(const Project *project)
{
    const Profile *profile = project->profile;
    progress_end();
    warn_of_idle_renames(profile);
    if (profile->losses & LOSS_NO_ROOM)
        say("some counts are missing: a program had no room for them, or its sandbox kept it from the folder");
    if (profile->losses & LOSS_TOO_DEEP)
        say("some unfinished paths are missing: a thread stopped deeper than its frames could be kept");
    if (profile->losses & LOSS_TRACE_CUT)
        say("some counts are missing: they come from a trace that stops before its program did\n"
            "footpath trace --last 1 says why.");
    if (profile->losses & LOSS_BRANCHES)
        say("this coverage is a lower bound: it comes from sampled or incomplete branch records, so what was not seen "
            "may have run");
    if (profile->losses & LOSS_COUNTS)
        say("traps say what ran, and not how often; a count of 1 stands for \"ran\"");
    if (profile->losses & LOSS_OPTIMISED)
        say("the lines of optimised machine code are " OF_OPTIMISED_LINES);
    if (profile->losses & LOSS_SHARED_FRAMES || project->unreadable)
        say("some counts may be wrong: a program switched stacks or forked in a way that footpath cannot follow");
    warn_of_cold_paths(project);
}

void warn_of_set_aside(const Project *project)
{
    g_autofree char *text = set_aside_text(project);
    if (project->set_aside->len)
        say("setting aside %s", text);
}

void warn_of_stale_verdicts(const Profile *profile, const GPtrArray *functions)
{
    g_autoptr(GHashTable) solved = g_hash_table_new(g_int64_hash, g_int64_equal);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, profile->verdicts);
    for (Verdicts *verdicts = NULL; g_hash_table_iter_next(&iterator, NULL, (void **)&verdicts);)
        g_hash_table_add(solved, &verdicts->function);
    guint count = 0;
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        count += !profiled->verdicts && g_hash_table_contains(solved, &profiled->function->key);
    }
    g_autofree char *text = counted(count, "function");
    if (count)
        say("the verdicts on %s no longer hold, since code or constants that they rest on have changed\n"
            "Run footpath solve again.",
            text);
}

void warn_of_edits(const Profile *profile, const GPtrArray *functions)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint edits = 0;
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        const char *path = profiled->function->at.file;
        if (g_hash_table_add(seen, (void *)path) &&
            source_read(profile, (SourceFile){path, unit_source_hash(profiled->unit, path)}, NULL) == SOURCE_CHANGED &&
            ++edits <= MOST_EDITS_NAMED)
            say("%s has changed since it was built; line numbers are those of the build", file_for_display(path));
    }
    if (edits > MOST_EDITS_NAMED)
        say("so have %u more files", edits - MOST_EDITS_NAMED);
}

/* The last folders and the name that two paths share are the project's; what is left of each is where it was built. */
static void tell_of_copy(const char *first, const char *second)
{
    g_autofree char *from = g_strdup(second), *to = g_strdup(first);
    for (char *left = NULL, *right = NULL;
         (left = strrchr(from, '/')) > from && (right = strrchr(to, '/')) > to && g_str_equal(left, right);)
        *left = *right = '\0';
    say("%s and %s are the same source, built in two folders, and are counted apart\n--remap %s=%s makes them one.",
        first, second, from, to);
}

static bool has_main_file(const Profile *profile, const Build *build, const char *path)
{
    for (guint i = 0; i < build->units->len; i++) {
        const Unit *unit = g_hash_table_lookup(profile->units, &g_array_index(build->units, uint64_t, i));
        if (unit && unit->main_file == path)
            return true;
    }
    return false;
}

/* Two copies in one program are two files. */
void warn_of_copies(const Profile *profile, const GPtrArray *functions)
{
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL),
                          paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL); /* By name and hash. */
    for (guint i = 0; i < functions->len; i++)
        g_hash_table_add(shown, (void *)((const FunctionProfile *)functions->pdata[i])->function->at.file);
    g_autoptr(GPtrArray) builds = values_by_id(profile->builds);
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        for (guint j = 0; j < build->units->len; j++) {
            const Unit *unit = g_hash_table_lookup(profile->units, &g_array_index(build->units, uint64_t, j));
            if (!unit || !g_hash_table_contains(shown, unit->main_file) || !unit_source_hash(unit, unit->main_file))
                continue;
            g_autofree char *name = g_path_get_basename(unit->main_file);
            char *key = g_strdup_printf("%s %" G_GUINT64_FORMAT, name, unit_source_hash(unit, unit->main_file));
            const char *other = g_hash_table_lookup(paths, key);
            g_hash_table_insert(paths, key, (void *)unit->main_file);
            if (other && other != unit->main_file && !has_main_file(profile, build, other)) {
                tell_of_copy(other, unit->main_file);
                return;
            }
        }
    }
}

void warn_of_modes(const Project *project)
{
    if (project_has_counts_from(project, MAPPED_FROM_BINARY) && project_has_counts_from(project, MAPPED_WITH_PROBES))
        say("the data has counts both from probes and from branch records, and a function with both counts twice\n"
            "Give footpath branches a folder of its own, with -o.");
    const ModeInfo *without_paths = project_mode_without(project, HOLDS_PATHS);
    if (without_paths && without_paths->origin == MAPPED_WITH_PROBES)
        say("an edge profile holds no paths, only lines and branches\n"
            "After a fault or a kill, the counts of the function that was running may be off by one.");
    if (project_holds(project, HOLDS_ESTIMATES))
        say("these figures are estimates: a targeted profile infers some paths, and lacks cold and unfinished ones");
}

void warn_of_missing_sources(const Profile *profile, const GPtrArray *functions, const char *who_has)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const char *first = NULL;
    guint count = 0;
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        const SourceFile file = {profiled->function->at.file,
                                 unit_source_hash(profiled->unit, profiled->function->at.file)};
        if (g_hash_table_add(seen, (void *)file.path) && source_read(profile, file, NULL) == SOURCE_MISSING && !count++)
            first = file_for_display(file.path);
    }
    g_autofree char *files = counted(count, "file");
    if (count)
        say("%s no source for %s that cannot be read, such as %s\n"
            "--remap says where sources are now, and --exclude leaves a file out.",
            who_has, files, first);
}
