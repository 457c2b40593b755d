#include "cli/measured.h"

#include "cli/input.h"
#include "cli/selection.h"
#include "format/diff_file.h"
#include "format/sightings.h"
#include "format/source.h"
#include "model/changed_files.h"
#include "model/merging.h"
#include "model/newest.h"
#include "model/outlines.h"

static char **object_folders, *diff_name;
static gboolean wants_exceptions, ignores_markers;

const GOptionEntry measured_options[] = {
    {"objects", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &object_folders,
     "Add the programs, libraries and objects in DIR that never started; may repeat", "DIR"},
    {"diff", 0, 0, G_OPTION_ARG_FILENAME, &diff_name, "Only the lines that a unified diff changes; - is standard input",
     "FILE"},
    {"exceptions", 0, 0, G_OPTION_ARG_NONE, &wants_exceptions, "Demand the way into each catch handler, and its paths",
     NULL},
    {"no-markers", 0, 0, G_OPTION_ARG_NONE, &ignores_markers, "Ignore LCOV_EXCL_LINE and its like", NULL},
    {0},
};

static Profile *read_data(Invocation *invocation, guint first, GError **error)
{
    if (!object_folders)
        return input_read_chosen(invocation, first, error);
    const char *name = input_name(invocation, first);
    const bool is_absent = invocation->operand_count <= first && !g_file_test(name, G_FILE_TEST_EXISTS);
    if (is_absent)
        say("%s does not exist, so nothing has run", name);
    g_autoptr(Profile) profile = is_absent ? profile_new() : input_read(invocation, first, error);
    return profile && keep_wanted_runs(profile, input_title(invocation, first), error) ? g_steal_pointer(&profile)
                                                                                       : NULL;
}

static bool add_objects(Profile *profile, Invocation *invocation, GError **error)
{
    for (char **folder = object_folders; folder && *folder; folder++) {
        progress_begin("reading %s", *folder);
        g_autoptr(Profile) built = input_find_programs(*folder, error);
        if (!built)
            return false;
        input_tell_problems(invocation, built);
        input_remap(built);
        profile_absorb(profile, built);
    }
    if (object_folders)
        profile_look_at_sources(profile);
    return true;
}

/* Line numbers mean nothing unless the diff ends at the text that was built. */
static void check_against_source(Measured *measured, const ChangedFile *file, const Unit *unit)
{
    g_autoptr(GBytes) text = NULL;
    source_read(measured->profile, (SourceFile){file->path, unit_source_hash(unit, file->path)}, &text);
    g_autoptr(GPtrArray) lines = text ? text_lines(text, true) : NULL;
    for (guint i = 0; lines && i < file->lines->len; i++) {
        const ChangedLine *line = &g_array_index(file->lines, ChangedLine, i);
        /* The first line may have a byte-order mark in the diff. */
        if (line->number > lines->len || !g_str_has_suffix(line->text, lines->pdata[line->number - 1])) {
            say("%s:%u is not what the diff says, so the wrong lines may be measured", file_for_display(file->path),
                line->number);
            measured->diff_problem = "the diff does not end at the source that was built";
            return;
        }
    }
}

static bool has_extension(const ChangedFile *file, const char *extensions)
{
    g_autofree char *pattern = g_strdup_printf("\\.(%s)$", extensions);
    return g_regex_match_simple(pattern, file->name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* A Unit by each file that it was compiled from. */
static GHashTable *units_by_file(const Project *project)
{
    GHashTable *units = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = values_by_id(project->profile->units), compiled = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (!((const Unit *)all->pdata[i])->functions->len)
            g_ptr_array_add(compiled, all->pdata[i]);
    for (guint i = 0; i < project->subjects->len; i++)
        if (g_hash_table_add(seen, (void *)((const Subject *)project->subjects->pdata[i])->unit))
            g_ptr_array_add(compiled, (void *)((const Subject *)project->subjects->pdata[i])->unit);
    for (guint i = 0; i < compiled->len; i++) {
        const Unit *unit = compiled->pdata[i];
        for (guint j = 0; j < unit->files->len; j++)
            g_hash_table_insert(units, (void *)g_array_index(unit->files, SourceFile, j).path, (void *)unit);
    }
    /* A function's own unit has the text that its lines are of. */
    for (guint i = 0; i < project->subjects->len; i++) {
        const Subject *subject = project->subjects->pdata[i];
        g_hash_table_insert(units, (void *)subject->function->at.file, (void *)subject->unit);
    }
    return units;
}

static bool find_changed_files(Measured *measured, GError **error)
{
    g_autoptr(GHashTable) units = units_by_file(measured->project);
    if (!changes_find_files(measured->changes, units, error))
        return false;
    guint found = 0, unbuilt = 0;
    for (guint i = 0; i < measured->changes->len; i++) {
        const ChangedFile *file = measured->changes->pdata[i];
        if (file->path && file->is_binary && file_filter_passes(selection_files(), file->path)) {
            say("the diff takes %s for a binary file, and has none of its lines\nUse git diff --text.",
                file_for_display(file->path));
            measured->diff_problem = "the diff lacks the lines of a source that it changes";
            found++;
        } else if (file->path) {
            check_against_source(measured, file, g_hash_table_lookup(units, file->path));
            found++;
        } else if ((file->lines->len || file->is_binary) &&
                   has_extension(file, "[ch]|[ch](pp|xx|\\+\\+)|cc|hh|cppm|ixx|[it]pp|inl") &&
                   file_filter_passes(selection_files(), changed_file_title(file))) {
            say("the diff changes %s, but the data has no code from it%s", changed_file_title(file),
                unbuilt++ ? "" : "\n--objects adds code that never started, and --exclude leaves a file out.");
        }
    }
    if (!found && unbuilt)
        measured->diff_problem = "none of the sources that the diff changes was built";
    else if (!found && measured->changes->len)
        say("the diff changes no file that was built");
    return true;
}

static bool read_diff(Measured *measured, GError **error)
{
    const bool is_piped = g_str_equal(diff_name, "-");
    char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(is_piped ? "/dev/stdin" : diff_name, &contents, &size, error))
        return false;
    g_autoptr(GBytes) text = g_bytes_new_take(contents, size);
    measured->changes = diff_file_decode(text, is_piped ? "standard input" : diff_name, error);
    return measured->changes && find_changed_files(measured, error);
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
static void tell_of_copies(const Measured *measured)
{
    const Profile *profile = measured->profile;
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL),
                          paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL); /* By name and hash. */
    for (guint i = 0; i < measured->subjects->len; i++)
        g_hash_table_add(shown, (void *)((const Subject *)measured->subjects->pdata[i])->function->at.file);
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

/* A recursive make with -ffile-compilation-dir=. gives the files of all its folders the names of one. */
static bool check_names(const Profile *profile, GError **error)
{
    g_autoptr(GPtrArray) builds = values_by_id(profile->builds);
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
        for (guint j = 0; j < build->units->len; j++) {
            const Unit *unit = g_hash_table_lookup(profile->units, &g_array_index(build->units, uint64_t, j));
            const char *name = unit ? unit->main_file : NULL;
            const Unit *other = g_hash_table_lookup(by_name, name);
            if (other && unit_source_hash(other, name) != unit_source_hash(unit, name) &&
                file_filter_passes(selection_files(), name))
                return fail(
                    error,
                    "%s was built from two different sources that are both named %s\n"
                    "Rebuild with -ffile-prefix-map=TOP=. in place of -ffile-compilation-dir, and record again.",
                    build->path, name);
            if (name && !g_path_is_absolute(name))
                g_hash_table_insert(by_name, (void *)name, (void *)unit);
        }
    }
    return true;
}

static bool has_probes(const Project *project)
{
    for (Mode mode = 0; mode < MODE_MACHINE; mode++)
        if (project->has_mode[mode])
            return true;
    return false;
}

static void tell_of_modes(const Project *project)
{
    if (project->has_mode[MODE_MACHINE] && has_probes(project))
        say("the data has counts both from probes and from branch records, and a function with both counts twice\n"
            "Give footpath branches a folder of its own, with -o.");
    if (project->has_mode[MODE_EDGES])
        say("an edge profile holds no paths, only lines and branches\n"
            "After a fault or a kill, the counts of the function that was running may be off by one.");
    if (project->has_mode[MODE_TARGETED])
        say("these figures are estimates: a targeted profile infers some paths, and lacks cold and unfinished ones");
}

bool measured_read(Measured *measured, Invocation *invocation, guint first, GError **error)
{
    *measured = (Measured){.profile = read_data(invocation, first, error)};
    if (!measured->profile || !add_objects(measured->profile, invocation, error) ||
        !check_names(measured->profile, error))
        return false;
    measured->project = input_project(measured->profile);
    project_add_outlines(measured->project);
    measured->subjects = selection_of_some(measured->project, BY_ANY_FILE, error);
    if (!measured->subjects || (diff_name && !read_diff(measured, error)))
        return false;
    tell_of_modes(measured->project);
    tell_of_copies(measured);
    input_warn_of_set_aside(measured->project);
    input_warn_of_edits(measured->profile, measured->subjects);
    const ScopeOptions options = {selection_files(), measured->changes, ignores_markers, wants_exceptions};
    measured->scope = scope_new(measured->subjects, options, error);
    return measured->scope;
}

void measured_clear(Measured *measured)
{
    g_clear_pointer(&measured->scope, scope_free);
    g_clear_pointer(&measured->changes, g_ptr_array_unref);
    g_clear_pointer(&measured->subjects, g_ptr_array_unref);
    g_clear_pointer(&measured->project, project_free);
    g_clear_pointer(&measured->profile, profile_free);
}

void measured_warn_of_missing_sources(const Measured *measured, const char *who_has)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const char *first = NULL;
    guint count = 0;
    for (guint i = 0; i < measured->subjects->len; i++) {
        const Subject *subject = measured->subjects->pdata[i];
        const SourceFile file = {subject->function->at.file,
                                 unit_source_hash(subject->unit, subject->function->at.file)};
        if (g_hash_table_add(seen, (void *)file.path) && source_read(measured->profile, file, NULL) == SOURCE_MISSING &&
            !count++)
            first = file_for_display(file.path);
    }
    g_autofree char *files = counted(count, "file");
    if (count)
        say("%s no source for %s that cannot be read, such as %s\n"
            "--remap says where sources are now, and --exclude leaves a file out.",
            who_has, files, first);
}

bool measured_is_narrowed(void)
{
    return object_folders || diff_name || wants_exceptions || ignores_markers;
}
