#include "cli/solver/job.h"

#include "base/intern.h"
#include "cli/input/data.h"
#include "cli/input/remap.h"
#include "cli/process/solvers.h"
#include "format/program/program.h"
#include "format/run_records.h"
#include "solve/workers.h"

#include <xxhash.h>

#define HOW_TO_REBUILD                                                                                                 \
    "solve needs LLVM's copy of the code, which GCC does not make. Build it with footpath-cc in the default mode, "    \
    "without --footpath-no-bitcode, and do not strip it."

static bool read_bitcode(SolverJob *job, const Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) files = program_read_bitcode(job->program, error);
    for (guint i = 0; files && i < files->len; i++) {
        g_autoptr(Bitcode) bitcode = bitcode_file_decode(files->pdata[i], error);
        g_prefix_error(error, "%s: its bitcode is ", job->program);
        if (!bitcode)
            return false;
        const unsigned later =
            shim_later_producer(g_bytes_get_data(bitcode->module, NULL), g_bytes_get_size(bitcode->module));
        if (later)
            return solvers_exec(invocation, "..", later, error);
        g_hash_table_insert(job->files, GSIZE_TO_POINTER(bitcode->unit), g_bytes_ref(files->pdata[i]));
    }
    return files && (files->len || fail(error, "%s has no bitcode\n" HOW_TO_REBUILD, job->program));
}

static bool has_paths_run(const Project *project)
{
    for (guint i = 0; i < project->functions->len; i++)
        if (((const FunctionProfile *)project->functions->pdata[i])->paths->len)
            return true;
    return false;
}

bool job_open(SolverJob *job, Invocation *invocation, const SolveOptions *options, GError **error)
{
    *job = (SolverJob){
        .options = options,
        .program = invocation->operands[0],
        .data = input_name(invocation, 1),
        .files = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref),
        .wanted = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .functions = g_ptr_array_new(),
        .can_save = !options->audits,
    };
    job->loaded.profile = program_read(job->program, error);
    if (!job->loaded.profile || !read_bitcode(job, invocation, error))
        return false;
    input_rename_files(job->loaded.profile);
    if (!input_add_knowledge(invocation, job->loaded.profile, job->data, error))
        return false;
    if (!profile_resolve(&job->loaded, invocation, (LoadPlan){.may_be_empty = true}, error))
        return false;
    if (invocation->operand_count > 1 && !has_paths_run(job->loaded.project))
        say("%s %s, so no path counts as having run", job->data,
            g_file_test(job->data, G_FILE_TEST_EXISTS) ? "holds no paths of this build" : "does not exist yet");
    return true;
}

void job_clear(SolverJob *job)
{
    loaded_profile_clear(&job->loaded);
    g_hash_table_unref(job->files);
    g_hash_table_unref(job->wanted);
    g_ptr_array_unref(job->functions);
}

void job_want(SolverJob *job, const FunctionProfile *profiled, GArray *paths)
{
    g_hash_table_insert(job->wanted, (void *)profiled, paths);
    g_ptr_array_add(job->functions, (void *)profiled);
}

Bitcode *job_bitcode(const SolverJob *job, const Unit *unit, GError **error)
{
    GBytes *file = g_hash_table_lookup(job->files, GSIZE_TO_POINTER(unit->id));
    if (!file)
        fail(error, "%s has no bitcode for %s\n" HOW_TO_REBUILD, job->program,
             file_for_display(((const Function *)unit->functions->pdata[0])->at.file));
    Bitcode *bitcode = file ? bitcode_file_decode(file, error) : NULL;
    if (bitcode) {
        g_autofree char *built = bitcode->main_file;
        bitcode->main_file = g_strdup(input_renamed(intern(built)));
    }
    return bitcode;
}

/* The GPtrArray of each unit's wanted Functions. */
static GPtrArray *group_by_unit(const SolverJob *job)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_unit = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < job->functions->len; i++) {
        FunctionProfile *profiled = job->functions->pdata[i];
        if (!g_hash_table_contains(by_unit, profiled->unit)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_unit, (void *)profiled->unit, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_unit, profiled->unit), profiled);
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
    g_autofree char *text = g_strconcat(FOOTPATH_VERSION " drafts ", inputs, NULL);
    return XXH3_64bits(text, strlen(text));
}

static Verdicts *verdicts_for(const SolverJob *job, FunctionProfile *profiled)
{
    const uint64_t id = verdicts_id(profiled->function->context, profiled->function->key);
    Verdicts *verdicts = g_hash_table_lookup(job->loaded.profile->verdicts, &id);
    if (!verdicts || verdicts->solver != solver_hash(job->options) || job->options->audits) {
        g_hash_table_remove(job->loaded.profile->verdicts, &id);
        verdicts = verdicts_new(profiled->function->context, profiled->function->key);
        verdicts->solver = solver_hash(job->options);
        profile_add_verdicts(job->loaded.profile, verdicts);
    }
    profiled->verdicts = verdicts;
    return verdicts;
}

/* An unknown path is tried again only under other limits. */
static GArray *open_paths(const SolverJob *job, const FunctionProfile *profiled)
{
    const GArray *wanted = g_hash_table_lookup(job->wanted, profiled);
    const uint64_t effort = effort_of(job->options);
    GArray *open = g_array_new(false, false, sizeof(PathId));
    for (guint i = 0; i < wanted->len; i++) {
        const SolverResult *solved = verdicts_find(profiled->verdicts, g_array_index(wanted, PathId, i));
        if (!solved || (solved->verdict == VERDICT_UNKNOWN && (!effort || profiled->verdicts->effort != effort)))
            g_array_append_val(open, g_array_index(wanted, PathId, i));
    }
    return open;
}

static void on_task_done(const SolverTask *task, bool was_interrupted, void *context)
{
    SolverJob *job = context;
    g_autoptr(GError) error = NULL;
    task->verdicts->effort = was_interrupted ? 0 : effort_of(job->options);
    if (job->can_save && !verdicts_save(job->data, task->verdicts, &error)) {
        say("the verdicts are not being kept: %s", error->message);
        job->can_save = false;
    }
    g_array_unref(task->paths);
    progress_begin("solving: %u of %u functions done", ++job->answered, job->functions->len);
}

static int most_paths_first(const void *left, const void *right)
{
    return COMPARE((*(FunctionProfile *const *)right)->function->numbering->last_id,
                   (*(FunctionProfile *const *)left)->function->numbering->last_id);
}

static void give_up(SolverTask task, const char *reason)
{
    for (guint i = 0; i < task.paths->len; i++)
        verdicts_add(task.verdicts, solver_result_new(g_array_index(task.paths, PathId, i), VERDICT_UNKNOWN, reason));
    g_array_unref(task.paths);
}

static void solve_unit(SolverJob *job, Workers *workers, GPtrArray *functions)
{
    const Unit *unit = ((const FunctionProfile *)functions->pdata[0])->unit;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Bitcode) bitcode = NULL;
    g_autoptr(Code) code = NULL;
    g_ptr_array_sort(functions, most_paths_first);
    for (guint i = 0; i < functions->len; i++) {
        FunctionProfile *profiled = functions->pdata[i];
        Verdicts *verdicts = verdicts_for(job, profiled);
        SolverTask task = {NULL,     profiled->function, open_paths(job, profiled), goal_of(job->options),
                           verdicts, profiled->paths};
        if (task.paths->len && !code && !problem) {
            bitcode = job_bitcode(job, unit, &problem);
            code = bitcode ? code_new(bitcode, &problem) : NULL;
        }
        task.code = code;
        job->answered += !code || !task.paths->len;
        if (!code || !task.paths->len)
            give_up(task, "its file has no bitcode");
        else if (!workers_start(workers, task))
            give_up(task, "the search was interrupted");
    }
    if (problem)
        say("%s", problem->message);
}

void job_solve(SolverJob *job)
{
    const SolveOptions *options = job->options;
    const Limits limits = {(unsigned)(options->query_seconds * 1000), (unsigned)(options->function_seconds * 1000),
                           options->turns, options->inputs};
    Workers *workers = workers_new(options->jobs, options->megabytes, &limits, on_task_done, job);
    g_autoptr(GPtrArray) groups = group_by_unit(job);
    progress_begin("solving %u functions", job->functions->len);
    for (guint i = 0; i < groups->len; i++)
        solve_unit(job, workers, groups->pdata[i]);
    job->interruption = workers_finish(workers);
    progress_end();
}
