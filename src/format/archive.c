#include "format/archive.h"

#include "base/intern.h"
#include "format/container.h"
#include "format/map/map_file.h"
#include "format/verdict_records.h"
#include "model/profile/merging.h"

#define COUNT_TYPE "(ttuut)"
#define FRAME_TYPE "(tttuu)"
#define BUILD_TYPE "(tayttat)"
#define RUN_TYPE "(tayayttuuua" COUNT_TYPE ")"
#define THREAD_TYPE "(uba" FRAME_TYPE ")"
#define PROCESS_TYPE "(uttayua" THREAD_TYPE ")"

/* The named parts. Format 1 has totals in place of snapshots; later ones leave those fields empty. */
#define SNAPSHOT_TYPE "(tttay)"
#define SOURCE_STATUS_TYPE "(aytt)"
#define BUILD_TIMES_TYPE "(ttt)"
#define ARGUMENTS_TYPE "(tt)"
#define TEST_TYPE "(ttu)"
#define FAULT_TYPE "(tuubt)"
#define STACK_TYPE "(tttuu)"
#define ADDRESS_TYPE "(aytttbayt)"

typedef enum { MAPS, BUILDS, RUNS, PROCESSES, SOURCES, COUNTS, ABSORBED, LOSSES, EXTRAS, PART_COUNT } ArchivePart;
#define ARCHIVE_TYPE "(aaya" BUILD_TYPE "a" RUN_TYPE "a" PROCESS_TYPE "aaya" COUNT_TYPE "atua{sv})"

_Static_assert(sizeof(Count) == 32 && sizeof(Frame) == 32, "stored as they are");

static GVariant *put_array(const char *element, const GArray *array)
{
    return variant_of_records(element, array->data, array->len, g_array_get_element_size((GArray *)array));
}

static GVariant *put_bytes(void *bytes)
{
    return g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true);
}

static GVariant *put_unit(void *unit)
{
    return put_bytes(((Unit *)unit)->encoded);
}

static GVariant *put_build(void *value)
{
    const Build *build = value;
    return g_variant_new("(t^aytt@at)", build->id, build->path, build->linked_ns, (uint64_t)0,
                         put_array("t", build->units));
}

static GVariant *put_run(void *value)
{
    const Run *run = value;
    return g_variant_new("(t^ay^ayttuuua" COUNT_TYPE ")", run->id, run->label, run->command, run->started_ns,
                         (uint64_t)0, run->ending, run->status, run->process, NULL);
}

static GVariant *put_process(void *value)
{
    const Process *process = value;
    GVariantBuilder threads = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" THREAD_TYPE));
    for (guint i = 0; i < process->threads->len; i++) {
        const Thread *thread = process->threads->pdata[i];
        g_variant_builder_add(&threads, "(ub@a" FRAME_TYPE ")", thread->id, thread->truncated,
                              put_array(FRAME_TYPE, thread->frames));
    }
    return g_variant_new("(utt^ayua" THREAD_TYPE ")", process->pid, process->started_ns, process->run, process->command,
                         process->fate, &threads);
}

static GVariant *put_table(const char *element, GHashTable *table, GVariant *(*put)(void *value))
{
    g_autoptr(GPtrArray) values = values_by_id(table);
    g_autofree GVariant **children = g_new(GVariant *, values->len);
    for (guint i = 0; i < values->len; i++)
        children[i] = put(values->pdata[i]);
    return g_variant_new_array(G_VARIANT_TYPE(element), children, values->len);
}

static GVariant *put_verdicts(void *verdicts)
{
    return verdicts_encode(verdicts);
}

static GVariant *put_snapshot(void *value)
{
    Snapshot *snapshot = value;
    snapshot_seal(snapshot);
    return g_variant_new("(ttt@ay)", snapshot->origin, snapshot->run, snapshot->since, put_bytes(snapshot->packed));
}

static GVariant *put_source_status(void *value)
{
    const SourceStatus *source_status = value;
    return g_variant_new("(^aytt)", source_status->path, source_status->hash, source_status->as_of_ns);
}

static GVariant *put_build_times(void *value)
{
    const Build *build = value;
    return g_variant_new(BUILD_TIMES_TYPE, build->id, build->changed_ns, build->started_ns);
}

static GVariant *put_arguments(void *value)
{
    return g_variant_new(ARGUMENTS_TYPE, ((const Run *)value)->id, ((const Run *)value)->arguments);
}

static GVariant *put_test(void *value)
{
    const Run *run = value;
    return g_variant_new(TEST_TYPE, run->id, run->parent, run->runner);
}

static GVariant *put_fault(void *value)
{
    const Process *process = value;
    const Fault *fault = &process->fault;
    return g_variant_new(FAULT_TYPE, process->id, fault->signal, fault->thread, fault->has_address, fault->address);
}

static GVariant *put_stack(void *value)
{
    const StackNode *node = value;
    return g_variant_new(STACK_TYPE, node->caller, node->subject, node->detail, node->site, node->kind);
}

static bool get_stack(Profile *profile, GVariant *value)
{
    StackNode node;
    g_variant_get(value, STACK_TYPE, &node.caller, &node.subject, &node.detail, &node.site, &node.kind);
    stacks_add_node(profile->stacks, &node);
    return node.kind < STACK_KIND_COUNT;
}

static GVariant *put_address(void *value)
{
    const SampledAddress *code = value;
    return g_variant_new("(^aytttb^ayt)", code->module, code->bytes, code->modified_ns, code->address,
                         code->symbol != NULL, code->symbol ? code->symbol : "", code->start);
}

static bool get_address(Profile *profile, GVariant *value)
{
    SampledAddress code;
    gboolean is_looked_up = false;
    g_variant_get(value, "(^&aytttb^&ayt)", &code.module, &code.bytes, &code.modified_ns, &code.address, &is_looked_up,
                  &code.symbol, &code.start);
    code.module = intern(code.module);
    code.symbol = is_looked_up ? intern(code.symbol) : NULL;
    stacks_add_address(profile->addresses, &code);
    return true;
}

static bool get_fault(Profile *profile, GVariant *value)
{
    uint64_t id = 0;
    Fault fault = {0};
    gboolean has_address = false;
    g_variant_get(value, FAULT_TYPE, &id, &fault.signal, &fault.thread, &has_address, &fault.address);
    fault.has_address = has_address;
    Process *process = g_hash_table_lookup(profile->processes, &id);
    if (process)
        process->fault = fault;
    return process;
}

static bool get_verdicts(Profile *profile, GVariant *value)
{
    profile_add_verdicts(profile, verdicts_decode(value));
    return true;
}

static bool get_snapshot(Profile *profile, GVariant *value)
{
    g_autoptr(Snapshot) stored = snapshot_new(0, 0, 0);
    g_autoptr(GVariant) packed = NULL;
    g_variant_get(value, "(ttt@ay)", &stored->origin, &stored->run, &stored->since, &packed);
    g_bytes_unref(stored->packed);
    stored->packed = g_variant_get_data_as_bytes(packed);
    Snapshot *snapshot = snapshot_new(stored->origin, stored->run, stored->since);
    const bool is_sound = snapshot_unpack(stored, snapshot->pending);
    profile_add_snapshot(profile, snapshot);
    return is_sound;
}

static bool get_source_status(Profile *profile, GVariant *value)
{
    SourceStatus *source_status = g_new(SourceStatus, 1);
    g_variant_get(value, "(^&aytt)", &source_status->path, &source_status->hash, &source_status->as_of_ns);
    source_status->path = intern(source_status->path);
    profile_add_source_status(profile, source_status);
    return true;
}

static bool get_build_times(Profile *profile, GVariant *value)
{
    Build *build = build_new(0);
    g_variant_get(value, BUILD_TIMES_TYPE, &build->id, &build->changed_ns, &build->started_ns);
    profile_add_build(profile, build);
    return true;
}

static bool get_arguments(Profile *profile, GVariant *value)
{
    uint64_t id = 0, arguments = 0;
    g_variant_get(value, ARGUMENTS_TYPE, &id, &arguments);
    Run *run = g_hash_table_lookup(profile->runs, &id);
    if (run)
        run->arguments = arguments;
    return run;
}

static bool get_test(Profile *profile, GVariant *value)
{
    uint64_t id = 0, parent = 0;
    uint32_t runner = 0;
    g_variant_get(value, TEST_TYPE, &id, &parent, &runner);
    Run *run = runner < RUNNER_COUNT ? g_hash_table_lookup(profile->runs, &id) : NULL;
    if (run) {
        run->parent = parent;
        run->runner = (Runner)runner;
    }
    return run;
}

/* Each is an array with an element for each value of one of the profile's tables. */
static const struct {
    const char *name, *type;
    size_t table;
    GVariant *(*put)(void *value);
    bool (*get)(Profile *profile, GVariant *value);
} named_parts[] = {
    {"verdicts", "a" VERDICTS_TYPE, offsetof(Profile, verdicts), put_verdicts, get_verdicts},
    {"snapshots", "a" SNAPSHOT_TYPE, offsetof(Profile, snapshots), put_snapshot, get_snapshot},
    {"sightings", "a" SOURCE_STATUS_TYPE, offsetof(Profile, source_statuses), put_source_status, get_source_status},
    {"build-times", "a" BUILD_TIMES_TYPE, offsetof(Profile, builds), put_build_times, get_build_times},
    {"arguments", "a" ARGUMENTS_TYPE, offsetof(Profile, runs), put_arguments, get_arguments},
    {"tests", "a" TEST_TYPE, offsetof(Profile, runs), put_test, get_test},
    {"faults", "a" FAULT_TYPE, offsetof(Profile, processes), put_fault, get_fault},
    {"stacks", "a" STACK_TYPE, offsetof(Profile, stacks), put_stack, get_stack},
    {"addresses", "a" ADDRESS_TYPE, offsetof(Profile, addresses), put_address, get_address},
};

static GVariant *put_extras(const Profile *profile)
{
    GVariantDict extras = G_VARIANT_DICT_INIT(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(named_parts); i++) {
        GHashTable *table = G_STRUCT_MEMBER(GHashTable *, profile, named_parts[i].table);
        if (g_hash_table_size(table))
            g_variant_dict_insert_value(&extras, named_parts[i].name,
                                        put_table(named_parts[i].type + 1, table, named_parts[i].put));
    }
    return g_variant_dict_end(&extras);
}

GBytes *archive_encode(Profile *profile, const GArray *absorbed)
{
    GVariant *parts[PART_COUNT] = {
        [MAPS] = put_table("ay", profile->units, put_unit),
        [BUILDS] = put_table(BUILD_TYPE, profile->builds, put_build),
        [RUNS] = put_table(RUN_TYPE, profile->runs, put_run),
        [PROCESSES] = put_table(PROCESS_TYPE, profile->processes, put_process),
        [SOURCES] = put_table("ay", profile->sources, put_bytes),
        [COUNTS] = g_variant_new_array(G_VARIANT_TYPE(COUNT_TYPE), NULL, 0),
        [ABSORBED] = absorbed ? put_array("t", absorbed) : g_variant_new_array(G_VARIANT_TYPE_UINT64, NULL, 0),
        [LOSSES] = g_variant_new_uint32(profile->losses),
        [EXTRAS] = put_extras(profile),
    };
    return container_pack(FILE_ARCHIVE, g_variant_new_tuple(parts, PART_COUNT));
}

static bool get_counts(GVariant *parent, gsize index, Counts *counts, GError **error)
{
    append_records(counts, parent, index);
    for (guint i = 0; i < counts->len; i++)
        if (g_array_index(counts, Count, i).kind >= COUNT_KIND_COUNT ||
            !count_is_of_function(&g_array_index(counts, Count, i)))
            return fail(error, "corrupt: a count is of no known kind");
    return true;
}

static bool get_unit(Profile *profile, GVariant *value, GError **error)
{
    g_autoptr(GBytes) file = g_variant_get_data_as_bytes(value);
    Unit *unit = map_file_decode(file, error);
    if (unit)
        profile_add_unit(profile, unit);
    return unit;
}

static bool get_build(Profile *profile, GVariant *value, GError **error G_GNUC_UNUSED)
{
    Build *build = build_new(0);
    g_variant_get(value, "(t^&ayttat)", &build->id, &build->path, &build->linked_ns, &build->starts, NULL);
    build->path = intern(build->path);
    append_records(build->units, value, 4);
    profile_add_build(profile, build);
    return true;
}

static bool get_run(Profile *profile, GVariant *value, GError **error)
{
    g_autoptr(Run) run = run_new(0, NULL, NULL);
    uint32_t ending = 0;
    g_variant_get(value, "(t^ay^ayttuuua" COUNT_TYPE ")", &run->id, &run->label, &run->command, &run->started_ns,
                  &run->times, &ending, &run->status, &run->process, NULL);
    if (ending > ENDED_BY_SIGNAL)
        return fail(error, "corrupt: a run ended in no known way");
    run->ending = (Ending)ending;
    if (!get_counts(value, 8, run->counts, error))
        return false;
    profile_add_run(profile, g_steal_pointer(&run));
    return true;
}

static bool get_process(Profile *profile, GVariant *value, GError **error)
{
    uint32_t pid = 0, fate = 0;
    uint64_t started_ns = 0, run = 0;
    const char *command = NULL;
    g_autoptr(GVariant) threads = NULL;
    g_variant_get(value, "(utt^&ayu@a" THREAD_TYPE ")", &pid, &started_ns, &run, &command, &fate, &threads);
    if (fate > PROCESS_DIED)
        return fail(error, "corrupt: a process ended in no known way");
    Process *process = process_new(pid, started_ns, command);
    process->run = run;
    process->fate = (Fate)fate;
    for (gsize i = 0; i < g_variant_n_children(threads); i++) {
        g_autoptr(GVariant) stored = g_variant_get_child_value(threads, i);
        gboolean truncated = false;
        Thread *thread = process_add_thread(process, 0);
        g_variant_get(stored, THREAD_TYPE, &thread->id, &truncated, NULL);
        thread->truncated = truncated;
        append_records(thread->frames, stored, 2);
    }
    profile_add_process(profile, process);
    return true;
}

static bool get_source(Profile *profile, GVariant *value, GError **error G_GNUC_UNUSED)
{
    profile_add_source(profile, g_variant_get_data_as_bytes(value));
    return true;
}

static bool get_extras(Profile *profile, GVariant *archive, GError **error)
{
    g_autoptr(GVariant) extras = g_variant_get_child_value(archive, EXTRAS);
    for (size_t i = 0; i < G_N_ELEMENTS(named_parts); i++) {
        g_autoptr(GVariant) all =
            g_variant_lookup_value(extras, named_parts[i].name, G_VARIANT_TYPE(named_parts[i].type));
        for (gsize j = 0; all && j < g_variant_n_children(all); j++) {
            g_autoptr(GVariant) value = g_variant_get_child_value(all, j);
            if (!named_parts[i].get(profile, value))
                return fail(error, "corrupt: its %s cannot be read", named_parts[i].name);
        }
    }
    return true;
}

Profile *archive_decode(GBytes *file, GArray *absorbed, GError **error)
{
    static bool (*const getters[])(Profile *, GVariant *, GError **) = {
        [MAPS] = get_unit, [BUILDS] = get_build, [RUNS] = get_run, [PROCESSES] = get_process, [SOURCES] = get_source,
    };
    g_autoptr(GVariant) archive = container_unpack(file, FILE_ARCHIVE, ARCHIVE_TYPE, error);
    g_autoptr(Profile) profile = profile_new();
    if (!archive || !get_counts(archive, COUNTS, profile->counts, error))
        return NULL;
    for (gsize part = 0; part < G_N_ELEMENTS(getters); part++) {
        g_autoptr(GVariant) values = g_variant_get_child_value(archive, part);
        for (gsize i = 0; i < g_variant_n_children(values); i++) {
            g_autoptr(GVariant) value = g_variant_get_child_value(values, i);
            if (!getters[part](profile, value, error))
                return NULL;
        }
    }
    if (file_version(file) == 1)
        profile_add_totals(profile, profile, ((const FileHeader *)g_bytes_get_data(file, NULL))->body_check);
    if (!get_extras(profile, archive, error))
        return NULL;
    g_variant_get_child(archive, LOSSES, "u", &profile->losses);
    if (absorbed)
        append_records(absorbed, archive, ABSORBED);
    return g_steal_pointer(&profile);
}
