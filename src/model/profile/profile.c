#include "model/profile/profile.h"

#include "base/intern.h"

#include <xxhash.h>

Build *build_new(uint64_t id)
{
    Build *build = g_new(Build, 1);
    *build = (Build){.id = id, .path = intern(""), .units = g_array_new(false, false, sizeof(uint64_t))};
    return build;
}

static void build_free(Build *build)
{
    g_array_unref(build->units);
    g_free(build);
}

Run *run_new(uint64_t id, const char *label, const char *command)
{
    Run *run = g_new(Run, 1);
    *run = (Run){.id = id, .label = g_strdup(label), .command = g_strdup(command), .counts = counts_new()};
    run->builds = g_array_new(false, false, sizeof(uint64_t));
    return run;
}

Run *run_copy(const Run *run)
{
    Run *copy = g_memdup2(run, sizeof *run);
    copy->label = g_strdup(run->label);
    copy->command = g_strdup(run->command);
    copy->counts = g_array_copy(run->counts);
    copy->builds = g_array_copy(run->builds);
    return copy;
}

void run_free(Run *run)
{
    g_free(run->label);
    g_free(run->command);
    g_array_unref(run->counts);
    g_array_unref(run->builds);
    g_free(run);
}

static void thread_free(Thread *thread)
{
    g_array_unref(thread->frames);
    g_free(thread);
}

uint64_t process_id(uint32_t pid, uint64_t started_ns)
{
    return XXH3_64bits_withSeed(&started_ns, sizeof started_ns, pid);
}

Process *process_new(uint32_t pid, uint64_t started_ns, const char *command)
{
    Process *process = g_new(Process, 1);
    *process = (Process){
        .id = process_id(pid, started_ns),
        .pid = pid,
        .started_ns = started_ns,
        .command = g_strdup(command),
        .threads = g_ptr_array_new_with_free_func((GDestroyNotify)thread_free),
    };
    return process;
}

static void process_free(Process *process)
{
    g_free(process->command);
    g_ptr_array_unref(process->threads);
    g_free(process);
}

Thread *process_add_thread(Process *process, uint32_t id)
{
    Thread *thread = g_new(Thread, 1);
    *thread = (Thread){id, false, g_array_new(false, false, sizeof(Frame))};
    g_ptr_array_add(process->threads, thread);
    return thread;
}

static GHashTable *id_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, free_value);
}

static void insert(GHashTable *table, uint64_t id, void *value)
{
    g_hash_table_insert(table, g_memdup2(&id, sizeof id), value);
}

Profile *profile_new(void)
{
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){
        .units = id_table_new((GDestroyNotify)unit_free),
        .builds = id_table_new((GDestroyNotify)build_free),
        .runs = id_table_new((GDestroyNotify)run_free),
        .processes = id_table_new((GDestroyNotify)process_free),
        .verdicts = id_table_new((GDestroyNotify)verdicts_free),
        .snapshots = id_table_new((GDestroyNotify)snapshot_free),
        .source_statuses = id_table_new(g_free),
        .stacks = id_table_new(g_free),
        .addresses = id_table_new(g_free),
        .sources = id_table_new((GDestroyNotify)g_bytes_unref),
        .counts = counts_new(),
        .problems = g_ptr_array_new_with_free_func(g_free),
    };
    return profile;
}

void profile_free(Profile *profile)
{
    g_hash_table_unref(profile->units);
    g_hash_table_unref(profile->builds);
    g_hash_table_unref(profile->runs);
    g_hash_table_unref(profile->processes);
    g_hash_table_unref(profile->verdicts);
    g_hash_table_unref(profile->snapshots);
    g_hash_table_unref(profile->source_statuses);
    g_hash_table_unref(profile->stacks);
    g_hash_table_unref(profile->addresses);
    g_hash_table_unref(profile->sources);
    g_array_unref(profile->counts);
    g_ptr_array_unref(profile->problems);
    g_free(profile);
}

void profile_add_unit(Profile *profile, Unit *unit)
{
    insert(profile->units, unit->id, unit);
}

void profile_add_build(Profile *profile, Build *build)
{
    Build *known = g_hash_table_lookup(profile->builds, &build->id);
    if (known) {
        build->linked_ns = MAX(build->linked_ns, known->linked_ns);
        build->changed_ns = MAX(build->changed_ns, known->changed_ns);
        build->started_ns = MAX(build->started_ns, known->started_ns);
        build->starts = MAX(build->starts, known->starts);
        if (!build->units->len) {
            build->path = known->path;
            g_array_append_vals(build->units, known->units->data, known->units->len);
        }
    }
    insert(profile->builds, build->id, build);
}

void profile_add_run(Profile *profile, Run *run)
{
    const Run *known = g_hash_table_lookup(profile->runs, &run->id);
    if (known) {
        run->started_ns = MAX(run->started_ns, known->started_ns);
        run->process = MAX(run->process, known->process);
        run->ending = MAX(run->ending, known->ending);
        run->status = MAX(run->status, known->status);
        run->runner = MAX(run->runner, known->runner);
        run->parent = MAX(run->parent, known->parent);
        /* A suite gets a label once it is known to have no tests. */
        if (!*run->label) {
            g_free(run->label);
            run->label = g_strdup(known->label);
        }
    }
    insert(profile->runs, run->id, run);
}

/* Two records of one process are two snapshots of it: the one that knows its end wins. */
void profile_add_process(Profile *profile, Process *process)
{
    const Process *known = g_hash_table_lookup(profile->processes, &process->id);
    if (known && known->fate >= process->fate)
        process_free(process);
    else
        insert(profile->processes, process->id, process);
}

void profile_add_verdicts(Profile *profile, Verdicts *verdicts)
{
    const uint64_t id = verdicts_id(verdicts->context, verdicts->function);
    const Verdicts *known = g_hash_table_lookup(profile->verdicts, &id);
    if (known && verdicts_compare(known, verdicts) >= 0)
        verdicts_free(verdicts);
    else
        insert(profile->verdicts, id, verdicts);
}

void profile_add_source(Profile *profile, GBytes *text)
{
    insert(profile->sources, source_hash(g_bytes_get_data(text, NULL), g_bytes_get_size(text)), text);
}

void profile_add_snapshot(Profile *profile, Snapshot *snapshot)
{
    const uint64_t id = snapshot_id(snapshot->origin, snapshot->run, snapshot->since);
    Snapshot *known = g_hash_table_lookup(profile->snapshots, &id);
    snapshot_seal(snapshot);
    if (known && snapshot->origin == UNKNOWN_ORIGIN)
        snapshot_unpack(snapshot, known->pending);
    if (known)
        snapshot_seal(known);
    if (known && (snapshot->origin == UNKNOWN_ORIGIN || snapshot_compare(known, snapshot) >= 0))
        snapshot_free(snapshot);
    else
        insert(profile->snapshots, id, snapshot);
}

const SourceStatus *profile_source_status_of(const Profile *profile, const char *path)
{
    return g_hash_table_lookup(profile->source_statuses, &(uint64_t){source_hash(path, strlen(path))});
}

void profile_add_source_status(Profile *profile, SourceStatus *source_status)
{
    const SourceStatus *known = profile_source_status_of(profile, source_status->path);
    const int order = known ? COMPARE(source_status->as_of_ns, known->as_of_ns) : 1;
    if (order > 0 || (!order && source_status->hash > known->hash))
        insert(profile->source_statuses, source_hash(source_status->path, strlen(source_status->path)), source_status);
    else
        g_free(source_status);
}

GPtrArray *take_values(GHashTable *table)
{
    GPtrArray *values = values_by_id(table);
    g_autoptr(GList) keys = g_hash_table_get_keys(table);
    g_hash_table_steal_all(table);
    for (GList *key = keys; key; key = key->next)
        g_free(key->data);
    return values;
}

Counts *runs_total_counts(const GPtrArray *runs)
{
    enum { FEWEST_TO_TIDY = 1 << 16 };
    Counts *total = counts_new();
    for (guint i = 0, tidy = 0; i < runs->len; i++) {
        const Counts *more = ((const Run *)runs->pdata[i])->counts;
        g_array_append_vals(total, more->data, more->len);
        /* Runs take much the same paths, so this keeps the sum small. */
        if (total->len > 2 * tidy + FEWEST_TO_TIDY || i + 1 == runs->len) {
            counts_tidy(total);
            tidy = total->len;
        }
    }
    return total;
}

Counts *profile_total_counts(const Profile *profile)
{
    g_autoptr(GPtrArray) runs = values_by_id(profile->runs);
    g_ptr_array_add(runs, &(Run){.counts = profile->counts});
    return runs_total_counts(runs);
}

uint32_t profile_signal_of(const Profile *profile, const Process *process)
{
    const Run *run = g_hash_table_lookup(profile->runs, &process->run);
    const bool seen = run && run->ending == ENDED_BY_SIGNAL && run->process == process->pid;
    return seen && process->fate == PROCESS_DIED ? run->status : process->fault.signal;
}

GPtrArray *values_by_id(GHashTable *table)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(table), compare_ids);
    GPtrArray *values = g_ptr_array_sized_new(g_hash_table_size(table));
    for (GList *key = keys; key; key = key->next)
        g_ptr_array_add(values, g_hash_table_lookup(table, key->data));
    return values;
}

GPtrArray *profile_labelled_runs(const Profile *profile)
{
    g_autoptr(GPtrArray) all = values_by_id(profile->runs);
    GPtrArray *runs = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (*((const Run *)all->pdata[i])->label)
            g_ptr_array_add(runs, all->pdata[i]);
    return runs;
}

static gboolean has_counts(void *id G_GNUC_UNUSED, void *unit, void *unused G_GNUC_UNUSED)
{
    return ((const Unit *)unit)->functions->len && unit_holds(unit, HOLDS_EDGES);
}

static gboolean logs_memory(void *id G_GNUC_UNUSED, void *unit, void *unused G_GNUC_UNUSED)
{
    return unit_holds(unit, HOLDS_MEMORY);
}

bool profile_is_of_memory(const Profile *profile)
{
    return g_hash_table_find(profile->units, logs_memory, NULL) && !g_hash_table_find(profile->units, has_counts, NULL);
}
