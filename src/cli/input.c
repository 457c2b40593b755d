#include "cli/input.h"

#include "abi/files.h"
#include "format/folder.h"
#include "format/program.h"
#include "format/remap.h"
#include "format/sightings.h"
#include "format/source.h"
#include "model/file_names.h"
#include "model/merging.h"
#include "model/newest.h"
#include "render/report.h"

enum { MOST_EDITS_NAMED = 5, MOST_PATHS_FOR_ONE_COLD = 100 };

#define HOW_TO_RECORD "Build with CC=footpath-cc, then run the program."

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

const GOptionEntry input_options[] = {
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

void input_warn_of_idle_renames(const Profile *profile)
{
    g_autoptr(GPtrArray) units = values_by_id(profile->units);
    const GArray *files = units->len ? ((const Unit *)units->pdata[0])->files : NULL;
    for (guint i = 0; renames && files && files->len && i < renames->len; i++) {
        const Rename *rule = &g_array_index(renames, Rename, i);
        if (!rule->used)
            say("--remap: nothing was built in %s\nThe data has paths such as %s.", *rule->from ? rule->from : ".",
                g_array_index(files, SourceFile, 0).path);
    }
}

void input_tell_problems(Invocation *invocation, const Profile *profile)
{
    for (guint i = 0; i < profile->problems->len; i++) {
        say("%s", (const char *)profile->problems->pdata[i]);
        invocation->status = EXIT_BAD_INPUT;
    }
}

const char *input_name(const Invocation *invocation, guint index)
{
    if (index < invocation->operand_count)
        return invocation->operands[index];
    static bool has_said;
    const char *elsewhere = g_getenv(DATA_VARIABLE);
    g_autofree char *theirs = elsewhere && *elsewhere ? file_resolve(elsewhere) : NULL,
                    *ours = file_resolve(DATA_DEFAULT);
    if (theirs && !has_said && !g_str_equal(theirs, ours) && g_file_test(ours, G_FILE_TEST_EXISTS))
        say("using " DATA_DEFAULT ", though " DATA_VARIABLE " sends programs' data to %s", elsewhere);
    has_said = true;
    return DATA_DEFAULT;
}

const char *input_title(const Invocation *invocation, guint first)
{
    return invocation->operand_count > first + 1 ? "the data" : input_name(invocation, first);
}

static Profile *read_one(const char *name, GError **error)
{
    const char *elsewhere = g_getenv(DATA_VARIABLE);
    if (g_file_test(name, G_FILE_TEST_EXISTS))
        return data_read(name, error);
    if (elsewhere && g_strcmp0(elsewhere, name))
        fail(error, "%s does not exist\n" DATA_VARIABLE " sends programs' data to %s: name that folder.", name,
             elsewhere);
    else
        fail(error, "%s does not exist\n" HOW_TO_RECORD, name);
    return NULL;
}

Profile *input_read(Invocation *invocation, guint first, GError **error)
{
    const guint count = invocation->operand_count > first ? invocation->operand_count - first : 1;
    g_autoptr(Profile) profile = NULL;
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        const char *name = input_name(invocation, first + i);
        if (!g_hash_table_add(seen, file_resolve(name)))
            continue;
        progress_begin("reading %s (%u of %u)", name, i + 1, count);
        g_autoptr(GError) problem = NULL;
        g_autoptr(Profile) part = read_one(name, &problem);
        if (part && !profile)
            profile = g_steal_pointer(&part);
        else if (part)
            profile_absorb(profile, part);
        else
            g_ptr_array_add(unread, g_strdup(problem->message));
    }
    if (!profile) {
        for (guint i = 0; i + 1 < unread->len; i++)
            say("%s", (const char *)unread->pdata[i]);
        fail(error, "%s", (const char *)unread->pdata[unread->len - 1]);
        return NULL;
    }
    g_ptr_array_extend_and_steal(profile->problems, g_steal_pointer(&unread));
    if (count > 1)
        profile_add_up(profile);
    input_tell_problems(invocation, profile);
    input_remap(profile);
    profile_look_at_sources(profile);
    return g_steal_pointer(&profile);
}

Profile *input_read_runs(Invocation *invocation, guint first, GError **error)
{
    g_autoptr(Profile) profile = input_read(invocation, first, error);
    if (!profile)
        return NULL;
    const char *name = input_title(invocation, first);
    if (profile_is_of_memory(profile) && !invocation->takes_memory) {
        fail(error,
             "%s is from --footpath-mode=memory, which counts no paths\nfootpath speculate reads it. For paths, build "
             "with --footpath-mode=paths.",
             name);
        return NULL;
    }
    if (g_hash_table_size(profile->units)) {
        if (profile->problems->len)
            say("what follows leaves out whatever %s held", profile->problems->len == 1 ? "that file" : "those files");
        return g_steal_pointer(&profile);
    }
    if (profile->problems->len)
        fail(error, "%s holds no run that can be read", name);
    else if (g_hash_table_size(profile->runs))
        fail(error, "%s holds no counts: its runs started no program with probes\n" HOW_TO_RECORD, name);
    else
        fail(error, "%s holds no runs\n" HOW_TO_RECORD, name);
    return NULL;
}

Profile *input_read_chosen(Invocation *invocation, guint first, GError **error)
{
    g_autoptr(Profile) profile = input_read_runs(invocation, first, error);
    return profile && keep_wanted_runs(profile, input_title(invocation, first), error) ? g_steal_pointer(&profile)
                                                                                       : NULL;
}

Profile *input_read_named(Invocation *invocation, const char *name, GError **error)
{
    Invocation alone = {.operands = (char *[]){(char *)name, NULL}, .operand_count = 1, .status = invocation->status};
    Profile *profile = input_read_runs(&alone, 0, error);
    invocation->status = alone.status;
    return profile;
}

Profile *input_find_programs(const char *path, GError **error)
{
    g_autoptr(GPtrArray) unreadable = g_ptr_array_new_with_free_func(g_free);
    Profile *profile = programs_find(path, unreadable, error);
    g_autofree char *objects = counted(unreadable->len, "object");
    if (unreadable->len)
        say("what -flto has left as bitcode counts only through the programs that it is linked into: %s, such as %s",
            objects, (const char *)unreadable->pdata[0]);
    return profile;
}

bool input_add_knowledge(Invocation *invocation, Profile *program, const char *name, GError **error)
{
    if (!g_file_test(name, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(Profile) data = data_read(name, error);
    if (!data)
        return false;
    input_tell_problems(invocation, data);
    input_remap(data);
    g_autoptr(GArray) counts = profile_total_counts(data);
    g_array_append_vals(program->counts, counts->data, counts->len);
    g_autoptr(GPtrArray) verdicts = take_values(data->verdicts);
    for (guint i = 0; i < verdicts->len; i++)
        profile_add_verdicts(program, verdicts->pdata[i]);
    return true;
}

static void warn_of_cold_paths(const Project *project)
{
    const Subject *worst = NULL;
    uint64_t all = 0, cold = 0;
    for (guint i = 0; i < project->subjects->len; i++) {
        const Subject *subject = project->subjects->pdata[i];
        all += subject_count_paths(subject);
        cold += subject->cold;
        worst = !worst || subject->cold > worst->cold ? subject : worst;
    }
    if (cold <= all / MOST_PATHS_FOR_ONE_COLD)
        return;
    g_autofree char *title = subject_title(worst);
    say("the guide no longer fits: %.1f%% of the paths that ran were cold, and %.1f%% of those of %s\n"
        "Record a new one on inputs like these, and rebuild.",
        100 * (double)cold / (double)all, 100 * (double)worst->cold / (double)subject_count_paths(worst), title);
}

bool input_needs_paths(const Project *project, const char *name, GError **error)
{
    if (!project_has_edge_counts(project))
        return true;
    const bool is_built = project->has_mode[MODE_EDGES];
    for (guint i = 0; i < project->subjects->len; i++) {
        if (subject_count_paths(project->subjects->pdata[i])) {
            say("what ran %s is left out, since an edge profile holds no paths",
                is_built ? "in builds with --footpath-mode=edges" : "under footpath branches");
            return true;
        }
    }
    return fail(error, "%s is an edge profile, which holds no paths\ncover and export lcov read it. %s", name,
                is_built ? "For paths, build with --footpath-mode=paths or targeted."
                         : "footpath branches shows hot paths as it records; for all paths, build with footpath-cc.");
}

bool input_choose_weight(const Project *project, const char *name, Metric *by, GError **error)
{
    unsigned index = BY_WORK;
    if (!choice_option("--by", name, metric_names, BY_WORK + 1, &index, error))
        return false;
    *by = (Metric)index;
    return *by == BY_WORK || project->has_metric[*by] ||
           fail(error, "the data has no measured %s\nBuild with --footpath-cost=%s%s.", name, name,
                *by == METRIC_TIME ? ""
                                   : "; on a machine without hardware events, use --footpath-cost=time and --by time");
}

void input_warn_of_gaps(const Project *project)
{
    const Profile *profile = project->profile;
    progress_end();
    input_warn_of_idle_renames(profile);
    if (profile->losses & LOSS_NO_ROOM)
        say("some counts are missing: a program could not make room for them, and said why as it ran");
    if (profile->losses & LOSS_TOO_DEEP)
        say("some unfinished paths are missing: a thread stopped deeper than its %d MiB of frames",
            FRAME_STORE_BYTES >> 20);
    if (profile->losses & LOSS_TRACE_CUT)
        say("some counts are missing: they come from a trace that stops before its program did\n"
            "footpath trace --last 1 says why.");
    if (profile->losses & LOSS_BRANCHES)
        say("this coverage is a lower bound: it comes from sampled or incomplete branch records, so what was not seen "
            "may have run");
    if (profile->losses & LOSS_OPTIMISED)
        say("the lines of optimised machine code are " OF_OPTIMISED_LINES);
    if (profile->losses & LOSS_TANGLED || project->unreadable)
        say("some counts may be wrong: a program switched stacks in a way that footpath cannot follow");
    warn_of_cold_paths(project);
}

Project *input_project(const Profile *profile)
{
    /* A run that is asked for may be of an older build than the newest, and is then read against that. */
    g_autoptr(GArray) counts = profile_total_counts(profile);
    Project *project = project_of_counts(profile, counts, runs_wanted());
    input_warn_of_gaps(project);
    return project;
}

void input_warn_of_set_aside(const Project *project)
{
    g_autofree char *text = set_aside_text(project);
    if (project->set_aside->len)
        say("setting aside %s", text);
}

void input_warn_of_edits(const Profile *profile, const GPtrArray *subjects)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint edits = 0;
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[i];
        const char *path = subject->function->at.file;
        if (g_hash_table_add(seen, (void *)path) &&
            source_read(profile, (SourceFile){path, unit_source_hash(subject->unit, path)}, NULL) == SOURCE_CHANGED &&
            ++edits <= MOST_EDITS_NAMED)
            say("%s has changed since it was built; line numbers are those of the build", file_for_display(path));
    }
    if (edits > MOST_EDITS_NAMED)
        say("so have %u more files", edits - MOST_EDITS_NAMED);
}
