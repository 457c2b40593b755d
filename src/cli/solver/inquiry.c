#include "cli/solver/inquiry.h"

#include "cli/input.h"
#include "format/program.h"
#include "format/verdict_records.h"
#include "model/file_names.h"
#include "model/intern.h"
#include "solve/workers.h"

#include <xxhash.h>

#define HOW_TO_REBUILD "Rebuild it in the default mode, without --footpath-no-bitcode, and do not strip it."

static bool read_bitcode(Inquiry *inquiry, GError **error)
{
    g_autoptr(GPtrArray) files = program_read_bitcode(inquiry->program, error);
    for (guint i = 0; files && i < files->len; i++) {
        g_autoptr(Bitcode) bitcode = bitcode_file_decode(files->pdata[i], error);
        g_prefix_error(error, "%s: its bitcode is ", inquiry->program);
        if (!bitcode)
            return false;
        g_hash_table_insert(inquiry->files, GSIZE_TO_POINTER(bitcode->unit), g_bytes_ref(files->pdata[i]));
    }
    return files && (files->len || fail(error, "%s has no bitcode\n" HOW_TO_REBUILD, inquiry->program));
}

static bool has_paths_run(const Project *project)
{
    for (guint i = 0; i < project->subjects->len; i++)
        if (((const Subject *)project->subjects->pdata[i])->paths->len)
            return true;
    return false;
}

bool inquiry_open(Inquiry *inquiry, Invocation *invocation, const SolveOptions *options, GError **error)
{
    *inquiry = (Inquiry){
        .options = options,
        .program = invocation->operands[0],
        .data = input_name(invocation, 1),
        .files = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref),
        .wanted = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .subjects = g_ptr_array_new(),
        .can_save = !options->audits,
    };
    inquiry->profile = program_read(inquiry->program, error);
    if (!inquiry->profile || !read_bitcode(inquiry, error))
        return false;
    input_rename_files(inquiry->profile);
    if (!input_add_knowledge(invocation, inquiry->profile, inquiry->data, error))
        return false;
    inquiry->project = input_project(inquiry->profile);
    if (invocation->operand_count > 1 && !has_paths_run(inquiry->project))
        say("%s %s, so no path counts as having run", inquiry->data,
            g_file_test(inquiry->data, G_FILE_TEST_EXISTS) ? "holds no paths of this build" : "does not exist yet");
    return true;
}

void inquiry_clear(Inquiry *inquiry)
{
    g_clear_pointer(&inquiry->project, project_free);
    g_clear_pointer(&inquiry->profile, profile_free);
    g_hash_table_unref(inquiry->files);
    g_hash_table_unref(inquiry->wanted);
    g_ptr_array_unref(inquiry->subjects);
}

void inquiry_want(Inquiry *inquiry, const Subject *subject, GArray *paths)
{
    g_hash_table_insert(inquiry->wanted, (void *)subject, paths);
    g_ptr_array_add(inquiry->subjects, (void *)subject);
}

Bitcode *inquiry_bitcode(const Inquiry *inquiry, const Unit *unit, GError **error)
{
    GBytes *file = g_hash_table_lookup(inquiry->files, GSIZE_TO_POINTER(unit->id));
    if (!file)
        fail(error, "%s has no bitcode for %s\n" HOW_TO_REBUILD, inquiry->program,
             file_for_display(((const Function *)unit->functions->pdata[0])->at.file));
    Bitcode *bitcode = file ? bitcode_file_decode(file, error) : NULL;
    if (bitcode) {
        g_autofree char *built = bitcode->main_file;
        bitcode->main_file = g_strdup(input_renamed(intern(built)));
    }
    return bitcode;
}

/* The GPtrArray of each unit's wanted Subjects. */
static GPtrArray *group_by_unit(const Inquiry *inquiry)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_unit = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < inquiry->subjects->len; i++) {
        Subject *subject = inquiry->subjects->pdata[i];
        if (!g_hash_table_contains(by_unit, subject->unit)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_unit, (void *)subject->unit, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_unit, subject->unit), subject);
    }
    return groups;
}

static Goal goal_of(const SolveOptions *options)
{
    return options->audits ? GOAL_PROOFS : options->reach ? GOAL_ONE_INPUT : GOAL_VERDICTS;
}

static uint64_t effort_of(const SolveOptions *options)
{
    const double limits[] = {options->turns, options->megabytes, options->query_seconds, options->function_seconds};
    return goal_of(options) == GOAL_VERDICTS ? XXH3_64bits(limits, sizeof limits) : 0;
}

static uint64_t solver_hash(const SolveOptions *options)
{
    g_autofree char *inputs = options->inputs ? g_strjoinv(" ", options->inputs) : NULL;
    g_autofree char *text = g_strconcat(FOOTPATH_VERSION " ", inputs, NULL);
    return XXH3_64bits(text, strlen(text));
}

static Verdicts *verdicts_for(const Inquiry *inquiry, Subject *subject)
{
    const uint64_t id = verdicts_id(subject->function->context, subject->function->key);
    Verdicts *verdicts = g_hash_table_lookup(inquiry->profile->verdicts, &id);
    if (!verdicts || verdicts->solver != solver_hash(inquiry->options) || inquiry->options->audits) {
        g_hash_table_remove(inquiry->profile->verdicts, &id);
        verdicts = verdicts_new(subject->function->context, subject->function->key);
        verdicts->solver = solver_hash(inquiry->options);
        profile_add_verdicts(inquiry->profile, verdicts);
    }
    subject->verdicts = verdicts;
    return verdicts;
}

/* An unknown path is tried again only under other limits. */
static GArray *open_paths(const Inquiry *inquiry, const Subject *subject)
{
    const GArray *wanted = g_hash_table_lookup(inquiry->wanted, subject);
    const uint64_t effort = effort_of(inquiry->options);
    GArray *open = g_array_new(false, false, sizeof(PathId));
    for (guint i = 0; i < wanted->len; i++) {
        const Finding *finding = verdicts_find(subject->verdicts, g_array_index(wanted, PathId, i));
        if (!finding || (finding->verdict == VERDICT_UNKNOWN && (!effort || subject->verdicts->effort != effort)))
            g_array_append_val(open, g_array_index(wanted, PathId, i));
    }
    return open;
}

static void on_task_done(const Task *task, bool was_interrupted, void *context)
{
    Inquiry *inquiry = context;
    g_autoptr(GError) error = NULL;
    task->verdicts->effort = was_interrupted ? 0 : effort_of(inquiry->options);
    if (inquiry->can_save && !verdicts_save(inquiry->data, task->verdicts, &error)) {
        say("the verdicts are not being kept: %s", error->message);
        inquiry->can_save = false;
    }
    g_array_unref(task->paths);
    progress_begin("solving: %u of %u functions done", ++inquiry->answered, inquiry->subjects->len);
}

static int most_paths_first(const void *left, const void *right)
{
    return COMPARE((*(Subject *const *)right)->function->numbering->last_id,
                   (*(Subject *const *)left)->function->numbering->last_id);
}

static void give_up(Task task, const char *reason)
{
    for (guint i = 0; i < task.paths->len; i++)
        verdicts_add(task.verdicts, finding_new(g_array_index(task.paths, PathId, i), VERDICT_UNKNOWN, reason));
    g_array_unref(task.paths);
}

static void solve_unit(Inquiry *inquiry, Workers *workers, GPtrArray *subjects)
{
    const Unit *unit = ((const Subject *)subjects->pdata[0])->unit;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Bitcode) bitcode = NULL;
    g_autoptr(Code) code = NULL;
    g_ptr_array_sort(subjects, most_paths_first);
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        Verdicts *verdicts = verdicts_for(inquiry, subject);
        Task task = {NULL, subject->function, open_paths(inquiry, subject), goal_of(inquiry->options), verdicts};
        if (task.paths->len && !code && !problem) {
            bitcode = inquiry_bitcode(inquiry, unit, &problem);
            code = bitcode ? code_new(bitcode, &problem) : NULL;
        }
        task.code = code;
        inquiry->answered += !code || !task.paths->len;
        if (!code || !task.paths->len)
            give_up(task, "its file has no bitcode");
        else if (!workers_start(workers, task))
            give_up(task, "the search was interrupted");
    }
    if (problem)
        say("%s", problem->message);
}

void inquiry_solve(Inquiry *inquiry)
{
    const SolveOptions *options = inquiry->options;
    const Limits limits = {(unsigned)(options->query_seconds * 1000), (unsigned)(options->function_seconds * 1000),
                           options->turns, options->inputs};
    Workers *workers = workers_new(options->jobs, options->megabytes, &limits, on_task_done, inquiry);
    g_autoptr(GPtrArray) groups = group_by_unit(inquiry);
    progress_begin("solving %u functions", inquiry->subjects->len);
    for (guint i = 0; i < groups->len; i++)
        solve_unit(inquiry, workers, groups->pdata[i]);
    inquiry->interruption = workers_finish(workers);
    progress_end();
}
