#include "cli/measured.h"

#include "cli/input.h"
#include "cli/selection.h"
#include "format/diff_file.h"
#include "format/source.h"
#include "model/changed_files.h"
#include "model/newest.h"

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
    return true;
}

/* Line numbers mean nothing unless the diff ends at the text that was built. */
static void check_against_source(const Profile *profile, const ChangedFile *file, const Unit *unit)
{
    g_autoptr(GBytes) text = NULL;
    source_read(profile, (SourceFile){file->path, unit_source_hash(unit, file->path)}, &text);
    g_autoptr(GPtrArray) lines = text ? text_lines(text, true) : NULL;
    for (guint i = 0; lines && i < file->lines->len; i++) {
        const ChangedLine *line = &g_array_index(file->lines, ChangedLine, i);
        /* The first line may have a byte-order mark in the diff. */
        if (line->number > lines->len || !g_str_has_suffix(line->text, lines->pdata[line->number - 1])) {
            say("%s:%u is not what the diff says, so the wrong lines may be measured", file_for_display(file->path),
                line->number);
            return;
        }
    }
}

static bool find_changed_files(const Measured *measured, GError **error)
{
    g_autoptr(GHashTable) units = g_hash_table_new(NULL, NULL); /* By each of their files. */
    const GPtrArray *subjects = measured->project->subjects;
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[i];
        for (NodeId node = 0; node < subject->function->graph->node_count; node++)
            g_hash_table_insert(units, (void *)subject->function->steps[node].at.file, (void *)subject->unit);
    }
    if (!changes_find_files(measured->changes, units, error))
        return false;
    for (guint i = 0; i < measured->changes->len; i++) {
        const ChangedFile *file = measured->changes->pdata[i];
        if (file->path)
            check_against_source(measured->profile, file, g_hash_table_lookup(units, file->path));
        else if (file->lines->len &&
                 g_regex_match_simple("\\.(c|cc|cpp|cxx|c\\+\\+)$", file->name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            say("the diff changes %s, but the data has no code from it\n--objects adds code that never started.",
                changed_file_title(file));
    }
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
    if (!measured->profile || !add_objects(measured->profile, invocation, error))
        return false;
    measured->project = input_project(measured->profile);
    measured->subjects = selection_of_some(measured->project, BY_ANY_FILE, error);
    if (!measured->subjects || (diff_name && !read_diff(measured, error)))
        return false;
    tell_of_modes(measured->project);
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
