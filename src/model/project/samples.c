#include "model/project/samples.h"

#include "base/intern.h"
#include "model/project/callees.h"

#include <math.h>

enum { DEEPEST_OWN_FRAME = 6 };

typedef struct {
    const Project *project;
    Callees *callees;
    PathShares *shares;
    GHashTable *probed_files; /* The last parts of its builds' paths. */
    GPtrArray *chain;
    GArray *frames;
    /* The last profiled frame, and what is known of its path. */
    guint path_depth;
    StackNode place;
    bool is_edited, is_in_runtime;
} StackReader;

static SampledFrame *frame_at(const StackReader *reader, guint depth)
{
    return &g_array_index(reader->frames, SampledFrame, depth - 1);
}

static void push_function(StackReader *reader, const FunctionProfile *profiled, const StackNode *node)
{
    g_array_append_vals(reader->frames, &(SampledFrame){profiled, NULL, NULL}, 1);
    reader->path_depth = reader->frames->len;
    reader->place = node ? *node : (StackNode){.subject = profiled->function->key, .kind = STACK_FUNCTION};
    reader->is_edited = false;
}

/* All of a macro has one place, and a copy of memory in it may be given any of its sites. */
static bool shares_place(const Function *function, const Step *call)
{
    for (const Step *step = function->steps; step < function->steps + function->graph->node_count; step++)
        if (step->kind == STEP_CALL && step->callee != call->callee && positions_are_equal(&step->at, &call->at))
            return true;
    return false;
}

/* The step at which the last frame stands, if that is known to be a call. */
static const Step *last_call(const StackReader *reader)
{
    if (!reader->path_depth || reader->path_depth != reader->frames->len ||
        (reader->place.kind != STACK_SITE && reader->place.kind != STACK_PREFIX))
        return NULL;
    const Function *function = frame_at(reader, reader->path_depth)->profiled->function;
    const Step *step = reader->place.site < function->graph->node_count ? &function->steps[reader->place.site] : NULL;
    return step && step->kind == STEP_CALL ? step : NULL;
}

/* What the last frame calls by name may keep no frame: a library function, or one that has made a tail call. */
static void push_callee(StackReader *reader, SampledFrame next)
{
    const Step *call = last_call(reader);
    if (!call || !*call->callee)
        return;
    const FunctionProfile *called =
        callees_at(reader->callees, frame_at(reader, reader->path_depth)->profiled, reader->place.site);
    const char *name = callees_name(reader->callees, call->callee);
    if (name == (next.profiled ? callees_name(reader->callees, next.profiled->function->symbol) : next.name))
        return;
    if ((called || next.profiled) && shares_place(frame_at(reader, reader->path_depth)->profiled->function, call))
        return;
    if (called)
        push_function(reader, called, NULL);
    else
        g_array_append_vals(reader->frames, &(SampledFrame){NULL, name, NULL}, 1);
}

/* A function that has moved its stack pointer, as alloca does, finds its own frame among those of its callers. */
static void drop_own_frame(StackReader *reader, const FunctionProfile *profiled)
{
    const Step *call = last_call(reader);
    if (call && (!*call->callee || callees_at(reader->callees, frame_at(reader, reader->path_depth)->profiled,
                                              reader->place.site) == profiled))
        return;
    for (guint depth = reader->frames->len; depth && depth + DEEPEST_OWN_FRAME > reader->frames->len; depth--) {
        if (frame_at(reader, depth)->profiled == profiled) {
            g_array_set_size(reader->frames, depth - 1);
            reader->path_depth = 0;
            return;
        }
    }
}

static void read_function(StackReader *reader, const StackNode *node, bool is_running)
{
    const FunctionProfile *own = callees_by_key(reader->callees, node->subject);
    const FunctionProfile *profiled = own ? own : callees_successor(reader->callees, node->subject);
    if (profiled && is_running)
        drop_own_frame(reader, profiled);
    if (profiled) {
        push_callee(reader, (SampledFrame){profiled, NULL, NULL});
        push_function(reader, profiled, own ? node : NULL);
    }
    reader->is_edited = !own;
}

static const char *name_by_offset(const SampledAddress *code)
{
    g_autofree char *file = g_path_get_basename(code->module);
    return !*code->module ? intern("(generated code)")
                          : intern_taken(g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", file,
                                                         code->symbol ? code->start : code->address));
}

/* Code with probes has only an address where it has no table. The count that followed may then name it again. */
static void read_address(StackReader *reader, const StackNode *node, bool is_named_again)
{
    const SampledAddress *code = g_hash_table_lookup(reader->project->profile->addresses, &node->subject);
    const bool has_symbol = code && code->symbol && *code->symbol;
    g_autofree char *file = has_symbol ? g_path_get_basename(code->module) : NULL;
    const FunctionProfile *profiled = file && g_hash_table_contains(reader->probed_files, file)
                                          ? callees_by_symbol(reader->callees, code->symbol)
                                          : NULL;
    reader->is_in_runtime = reader->frames->len && code && strstr(code->module, "/libfootpath.so.");
    if (profiled) {
        read_function(reader, &(StackNode){.subject = profiled->function->key, .kind = STACK_FUNCTION}, true);
    } else if (code && !is_named_again && !reader->is_in_runtime) {
        const SampledFrame frame = {
            NULL, has_symbol ? callees_name(reader->callees, code->symbol) : name_by_offset(code), code->module};
        push_callee(reader, frame);
        g_array_append_val(reader->frames, frame);
    }
}

static bool is_caller(const StackNode *node)
{
    return node->kind == STACK_SITE || node->kind == STACK_PREFIX;
}

/* Returns a bit for the kind of each last node that is no frame. */
static unsigned read_stack(StackReader *reader, uint64_t id)
{
    stacks_list(reader->project->profile->stacks, id, reader->chain);
    g_array_set_size(reader->frames, 0);
    reader->path_depth = 0;
    reader->is_edited = reader->is_in_runtime = false;
    const StackNode *const *nodes = (const StackNode *const *)reader->chain->pdata;
    guint count = reader->chain->len, remarks = 0;
    while (count && nodes[count - 1]->kind > STACK_GAP)
        remarks |= 1U << nodes[--count]->kind;
    for (guint i = 0; i < count; i++) {
        const bool is_last = i + 1 == count;
        if (stack_is_in_function(nodes[i]))
            read_function(reader, nodes[i],
                          i && (is_last || !is_caller(nodes[i])) && nodes[i - 1]->kind != STACK_FUNCTION);
        else if (nodes[i]->kind == STACK_ADDRESS)
            read_address(reader, nodes[i], !is_last && stack_is_in_function(nodes[i + 1]));
        else
            g_array_append_vals(reader->frames, &(SampledFrame){0}, 1);
    }
    return remarks | (unsigned)reader->is_in_runtime << STACK_PROBE;
}

static const GArray *shares_of(StackReader *reader)
{
    return path_shares_of(reader->shares, reader->path_depth ? frame_at(reader, reader->path_depth)->profiled : NULL,
                          &reader->place);
}

static GHashTable *probed_files_of(const Profile *profile)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) builds = values_by_id(profile->builds);
    for (guint i = 0; i < builds->len; i++)
        g_hash_table_add(files, g_path_get_basename(((const Build *)builds->pdata[i])->path));
    return files;
}

static uint64_t samples_behind(const Counts *counts, guint index)
{
    const Count *all = (const Count *)counts->data;
    for (guint i = index + 1; i < counts->len && all[i].stack == all[index].stack; i++)
        if (all[i].kind == COUNT_SAMPLES && all[i].metric == all[index].metric)
            return all[i].count;
    return 1;
}

void samples_visit(const Project *project, const Counts *counts, StackVisitor *visit, void *context)
{
    if (!project->samples->len)
        return;
    g_autoptr(Callees) callees = callees_new(project);
    g_autoptr(PathShares) shares = path_shares_new();
    g_autoptr(GHashTable) files = probed_files_of(project->profile);
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(SampledFrame));
    StackReader reader = {.project = project,
                          .callees = callees,
                          .shares = shares,
                          .probed_files = files,
                          .chain = chain,
                          .frames = frames};
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        if (count->kind != COUNT_SAMPLED || count->metric >= METRIC_COUNT)
            continue;
        const unsigned remarks = read_stack(&reader, count->stack);
        if (frames->len && !reader.is_edited)
            visit(&(SampledStack){(const SampledFrame *)frames->data, frames->len, reader.path_depth,
                                  shares_of(&reader), (Metric)count->metric, (double)count->count,
                                  samples_behind(counts, i), remarks >> STACK_WAITING & 1, remarks >> STACK_PROBE & 1,
                                  remarks >> STACK_REPEAT & 1},
                  context);
    }
}

/* A loop's first turn has a share in the samples of the others, but leaves no doubt about them. */
static bool has_rivals(const GArray *shares)
{
    const PathShare *all = (const PathShare *)shares->data;
    for (guint i = 1; i < shares->len; i++)
        if (all[i].counted->path.first == all[0].counted->path.first &&
            all[i].counted->path.last == all[0].counted->path.last)
            return true;
    return false;
}

static void charge(const SampledStack *stack, void *project)
{
    Sampling *sampling = &((Project *)project)->sampling[stack->metric];
    sampling->samples += stack->samples;
    sampling->amount += stack->amount;
    sampling->waiting += stack->is_waiting ? stack->amount : 0;
    sampling->in_libraries += stack->path_depth < stack->depth && !stack->is_waiting ? stack->amount : 0;
    sampling->in_probes += stack->is_in_probe ? stack->amount : 0;
    sampling->on_no_path += stack->shares->len ? 0 : stack->amount;
    const bool is_guess = stack->is_repeat || has_rivals(stack->shares);
    for (guint i = 0; i < stack->shares->len; i++) {
        const PathShare share = g_array_index(stack->shares, PathShare, i);
        const float samples = (float)((double)stack->samples * share.fraction);
        share.counted->costs[stack->metric] +=
            (uint64_t)fmin(stack->amount * share.fraction * (unsigned)COST_SCALE, 0x1p63);
        share.counted->samples[stack->metric] += samples;
        share.counted->probe_time +=
            stack->is_in_probe && stack->metric == METRIC_TIME ? stack->amount * share.fraction : 0;
        share.counted->shared_samples[stack->metric] += samples * (is_guess ? 1 : (float)(1 - share.fraction));
    }
}

void samples_charge_paths(Project *project)
{
    uint8_t measured = 0;
    for (guint i = 0; i < project->samples->len; i++) {
        const Metric metric = g_array_index(project->samples, Count, i).metric;
        project->has_metric[metric] = project->sampling[metric].was_sampled = true;
        measured |= (uint8_t)(1U << metric);
    }
    for (guint i = 0; measured && i < project->functions->len; i++) {
        const GArray *paths = ((const FunctionProfile *)project->functions->pdata[i])->paths;
        for (guint j = 0; j < paths->len; j++)
            g_array_index(paths, CountedPath, j).measured = measured;
    }
    samples_visit(project, project->samples, charge, project);
}

/* Agresti and Coull's interval, which is not empty for a share of nothing or of all. */
double share_margin(double samples, uint64_t all)
{
    const double z = 1.96, count = (double)all + z * z, share = (samples + z * z / 2) / count;
    return z * sqrt(fmax(share * (1 - share), 0) / count);
}
