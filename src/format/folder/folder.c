#include "format/folder/folder.h"

#include "base/file_names.h"
#include "base/parallel.h"
#include "format/archive.h"
#include "format/container.h"
#include "format/folder/holders.h"
#include "format/folder/slots.h"
#include "format/folder/slots_1.h"
#include "format/map/map_file.h"
#include "model/profile/merging.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

enum { MOST_REPEATS = 16 };

typedef struct {
    const char *folder;
    Profile *profile;
    GHashTable *bad_maps;  /* Sets of ids. */
    GHashTable *passed_by; /* Files whose contents have been read from elsewhere. */
    GHashTable *wholes;    /* By a test in a process: the runner's test that it is the whole of. */
    GArray *unread_runs;   /* The ids of runs that are known, and whose slots have not been read. */
} FolderReader;

static FolderReader reader_of(const char *folder)
{
    return (FolderReader){folder,
                          profile_new(),
                          g_hash_table_new(NULL, NULL),
                          g_hash_table_new(NULL, NULL),
                          g_hash_table_new(NULL, NULL),
                          g_array_new(false, false, sizeof(uint64_t))};
}

static Profile *reader_finish(FolderReader *reader)
{
    g_hash_table_unref(reader->bad_maps);
    g_hash_table_unref(reader->passed_by);
    g_hash_table_unref(reader->wholes);
    g_array_unref(reader->unread_runs);
    return reader->profile;
}

static void note_problem(FolderReader *reader, const char *path, const GError *error)
{
    g_ptr_array_add(reader->profile->problems, g_strdup_printf("%s: %s", path, error->message));
}

GArray *folder_list(const char *folder, const char *subfolder, bool want_folders, GError **error)
{
    GArray *ids = g_array_new(false, false, sizeof(uint64_t));
    g_autofree char *path = g_build_filename(folder, subfolder, NULL);
    DIR *directory = opendir(path);
    if (!directory) {
        if (errno != ENOENT)
            fail(error, "%s", g_strerror(errno));
        return ids;
    }
    for (const struct dirent *entry = NULL; (entry = readdir(directory));) {
        uint64_t id = 0;
        g_autofree char *file = g_build_filename(path, entry->d_name, NULL);
        if (strlen(entry->d_name) == ID_DIGITS &&
            g_ascii_string_to_unsigned(entry->d_name, 16, 0, UINT64_MAX, &id, NULL) &&
            g_file_test(file, G_FILE_TEST_IS_DIR) == want_folders)
            g_array_append_val(ids, id);
    }
    closedir(directory);
    g_array_sort(ids, compare_ids);
    return ids;
}

char *folder_slots_of(uint64_t run)
{
    return g_strdup_printf(SLOTS_FOLDER "/%0*" G_GINT64_MODIFIER "x", ID_DIGITS, run);
}

int folder_lock(const char *folder, int operation)
{
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        flock(descriptor, operation);
    return descriptor;
}

static GArray *list_files(FolderReader *reader, const char *subfolder)
{
    g_autoptr(GError) error = NULL;
    GArray *ids = folder_list(reader->folder, subfolder, false, &error);
    if (error) {
        g_autofree char *path = g_build_filename(reader->folder, subfolder, NULL);
        note_problem(reader, path, error);
    }
    return ids;
}

typedef bool FileDecoder(FolderReader *reader, uint64_t id, GBytes *file, GError **error);

static bool read_file(FolderReader *reader, const char *subfolder, uint64_t id, FileDecoder *decode)
{
    g_autofree char *path = id_path(reader->folder, subfolder, id);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = file_read(path, &error);
    if (file && decode(reader, id, file, &error))
        return true;
    note_problem(reader, path, error);
    return false;
}

static void read_files(FolderReader *reader, const char *subfolder, FileDecoder *decode)
{
    g_autoptr(GArray) ids = list_files(reader, subfolder);
    for (guint i = 0; i < ids->len; i++)
        if (!g_hash_table_contains(reader->passed_by, GSIZE_TO_POINTER(g_array_index(ids, uint64_t, i))))
            read_file(reader, subfolder, g_array_index(ids, uint64_t, i), decode);
}

static bool decode_map(FolderReader *reader, uint64_t id, GBytes *file, GError **error)
{
    g_autoptr(Unit) unit = map_file_decode(file, error);
    if (unit && unit->id != id)
        return fail(error, "it is the map of some other build");
    if (!unit)
        return false;
    profile_add_unit(reader->profile, g_steal_pointer(&unit));
    return true;
}

static const Unit *find_unit(uint64_t id, void *context)
{
    FolderReader *reader = context;
    if (!g_hash_table_contains(reader->profile->units, &id) &&
        !g_hash_table_contains(reader->bad_maps, GSIZE_TO_POINTER(id)) &&
        !read_file(reader, MAPS_FOLDER, id, decode_map))
        g_hash_table_add(reader->bad_maps, GSIZE_TO_POINTER(id));
    return g_hash_table_lookup(reader->profile->units, &id);
}

typedef struct {
    const FolderReader *reader;
    const GArray *ids;
    Unit **units;
} MapBatch;

static void decode_in_batch(guint index, void *context)
{
    const MapBatch *batch = context;
    const uint64_t id = g_array_index(batch->ids, uint64_t, index);
    g_autofree char *path = id_path(batch->reader->folder, MAPS_FOLDER, id);
    g_autoptr(GBytes) file = file_read(path, NULL);
    g_autoptr(Unit) unit = file ? map_file_decode(file, NULL) : NULL;
    batch->units[index] = unit && unit->id == id ? g_steal_pointer(&unit) : NULL;
}

/* One that cannot be read is tried again by find_unit, which says why. */
static void find_units(FolderReader *reader, const GArray *wanted)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    for (guint i = 0; i < wanted->len; i++)
        if (!g_hash_table_contains(reader->profile->units, &g_array_index(wanted, uint64_t, i)))
            g_array_append_val(ids, g_array_index(wanted, uint64_t, i));
    g_autofree Unit **units = g_new0(Unit *, ids->len);
    parallel_for(ids->len, 1, decode_in_batch, &(MapBatch){reader, ids, units});
    for (guint i = 0; i < ids->len; i++) {
        if (units[i])
            profile_add_unit(reader->profile, units[i]);
        find_unit(g_array_index(ids, uint64_t, i), reader);
    }
}

static bool decode_build(FolderReader *reader, uint64_t id, GBytes *file, GError **error)
{
    Build *build = build_file_decode(file, id, error);
    if (!build)
        return false;
    g_autofree char *path = id_path(reader->folder, BUILDS_FOLDER, id);
    build->started_ns = file_modified_ns(path);
    find_units(reader, build->units);
    profile_add_build(reader->profile, build);
    return true;
}

static bool decode_archive(FolderReader *reader, uint64_t id G_GNUC_UNUSED, GBytes *file, GError **error)
{
    g_autoptr(GArray) absorbed = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(Profile) record = archive_decode(file, absorbed, error);
    if (!record)
        return false;
    profile_absorb(reader->profile, record);
    for (guint i = 0; i < absorbed->len; i++)
        g_hash_table_add(reader->passed_by, GSIZE_TO_POINTER(g_array_index(absorbed, uint64_t, i)));
    return true;
}

static void add_stack(Process *process, const RecordedThread *recorded, const GArray *frames)
{
    Thread *thread = process_add_thread(process, recorded->id);
    thread->truncated = recorded->truncated;
    g_array_append_vals(thread->frames, frames->data, frames->len);
}

static uint64_t run_meant_by(const FolderReader *reader, uint64_t id)
{
    const uint64_t whole = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->wholes, GSIZE_TO_POINTER(id)));
    return whole ? whole : id;
}

static void add_thread(FolderReader *reader, const Recording *recording, const RecordedThread *thread, Fate fate)
{
    Profile *profile = reader->profile;
    const DecodedFrames *decoded = &thread->decoded;
    Counts *counts = profile_counts_of(profile, recording->origin,
                                       run_meant_by(reader, thread->test ? thread->test : recording->run));
    for (guint i = 0; i < decoded->prefixes->len; i++)
        counts_add_prefix(counts, &g_array_index(decoded->prefixes, Frame, i), COUNT_UNFINISHED, 1);
    if (!decoded->frames->len && !thread->truncated)
        return;
    const Tenant *tenant = &thread->tenant;
    Process *process = profile_process_of(profile, &tenant->owner, fate);
    process->run = run_meant_by(reader, thread->test ? thread->test : process->run);
    if (fate == PROCESS_DIED && tenant->signal < NSIG)
        process->fault = (Fault){tenant->signal, tenant->fault_thread, tenant->has_address != 0, tenant->address};
    const uint64_t pointer = tenant->signal && tenant->fault_thread == thread->id ? tenant->stack : 0;
    g_autoptr(GPtrArray) stacks = thread->has_switched ? frames_by_stack(decoded, pointer) : NULL;
    for (guint i = 0; i < (stacks ? stacks->len : 1); i++)
        add_stack(process, thread, stacks ? stacks->pdata[i] : decoded->frames);
}

static bool decode_death(FolderReader *reader, uint64_t id, GBytes *file, GError **error)
{
    g_auto(Recording) recording;
    recording_init(&recording, find_unit, reader);
    if (!death_file_decode(file, id, &recording, error))
        return false;
    add_thread(reader, &recording, &g_array_index(recording.threads, RecordedThread, 0), PROCESS_DIED);
    reader->profile->losses |= recording.losses;
    return true;
}

/* A slot's next owner may be moving its frames to a death file right now. They are read from one of the two. */
static bool is_in_death_file(FolderReader *reader, uint64_t id, const SlotOwner *owner)
{
    g_autofree char *path = id_path(reader->folder, DEATHS_FOLDER, death_id(id, owner));
    if (!access(path, F_OK))
        return true;
    g_hash_table_add(reader->passed_by, GSIZE_TO_POINTER(death_id(id, owner)));
    return false;
}

typedef struct {
    uint64_t id;
    const char *path;
    int descriptor;
    bool is_held;
} OpenSlot;

static Fate fate_of(const Tenant *tenant, const Recording *recording, const OpenSlot *slot)
{
    if (slot->is_held && tenant->state == TENANT_ACTIVE &&
        (!recording->is_shared || owner_is_running(&tenant->owner, slot->descriptor, slot->path)))
        return PROCESS_RUNNING;
    return tenant->owner.ending_on_purpose ? PROCESS_EXITED : PROCESS_DIED;
}

/* A test that its process has not outlived has failed. A kill leaves no record of its signal. */
static Run *run_of_recorded_test(const RecordedTest *test, const Run *parent, Fate fate)
{
    Run *run = run_copy(test->run);
    if (run->ending == ENDED_UNKNOWN && fate != PROCESS_RUNNING) {
        const uint32_t signal = test->tenant.signal < NSIG ? test->tenant.signal : 0;
        run->ending = signal ? ENDED_BY_SIGNAL : ENDED_BY_EXIT;
        run->status = signal ? signal : 1;
    }
    run->parent = parent && run_has_counts_apart(parent) ? parent->id : 0;
    g_array_set_size(run->counts, 0);
    return run;
}

/* A runner may start a process for each of a framework's tests, under the same name. The two are then one run. */
static void add_test(FolderReader *reader, const Recording *recording, const RecordedTest *test, Fate fate)
{
    const uint64_t id = test->run->id;
    const Run *parent = g_hash_table_lookup(reader->profile->runs, &(uint64_t){run_meant_by(reader, recording->run)});
    const bool is_whole = parent && recording->tests->len == 1 && g_str_equal(parent->label, test->run->label);
    if (is_whole)
        g_hash_table_insert(reader->wholes, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(parent->id));
    else
        profile_add_run(reader->profile, run_of_recorded_test(test, parent, fate));
    Counts *counts = profile_counts_of(reader->profile, 0, run_meant_by(reader, id));
    g_array_append_vals(counts, test->run->counts->data, test->run->counts->len);
    g_array_append_vals(counts, &(Count){.run = id, .kind = COUNT_RUNS, .count = 1}, !is_whole);
    g_array_append_val(reader->unread_runs, id);
}

static void add_slot(FolderReader *reader, const OpenSlot *slot, const Recording *recording)
{
    Profile *profile = reader->profile;
    for (guint i = 0; i < recording->tests->len; i++) {
        const RecordedTest *test = &g_array_index(recording->tests, RecordedTest, i);
        add_test(reader, recording, test, fate_of(&test->tenant, recording, slot));
    }
    Counts *counts = profile_counts_of(profile, recording->origin, run_meant_by(reader, recording->run));
    /* Every slot repeats the same keys. */
    if (recording->counts->len && slot->id % MOST_REPEATS == 0)
        counts_tidy(counts);
    g_array_append_vals(counts, recording->counts->data, recording->counts->len);
    profile->losses |= recording->losses;
    for (guint i = 0; i < recording->threads->len; i++) {
        const RecordedThread *thread = &g_array_index(recording->threads, RecordedThread, i);
        if (recording->source.version > 1 || !is_in_death_file(reader, slot->id, &thread->tenant.owner))
            add_thread(reader, recording, thread, fate_of(&thread->tenant, recording, slot));
    }
}

/* With `locks`, reads a slot only if it can have it alone, and keeps it. Returns whether it was read. */
static bool read_slot(FolderReader *reader, const char *subfolder, uint64_t id, GArray *locks)
{
    g_autofree char *path = id_path(reader->folder, subfolder, id);
    g_autoptr(GError) error = NULL;
    g_auto(Recording) recording;
    recording_init(&recording, find_unit, reader);
    recording.profile = reader->profile;

    const int descriptor = open(path, (locks ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        fail(&error, "%s", g_strerror(errno));
    const bool held = !error && descriptor_is_held(descriptor, path, locks ? LOCK_EX : LOCK_SH);
    const bool was_read = !error && !(locks && held) && slot_read(descriptor, id, &recording, &error);
    if (was_read)
        add_slot(reader, &(OpenSlot){id, path, descriptor, held}, &recording);
    if (error)
        note_problem(reader, path, error);
    if (was_read && locks)
        g_array_append_val(locks, descriptor);
    else if (descriptor >= 0)
        close(descriptor);
    return was_read;
}

static void read_slots(FolderReader *reader, const char *subfolder, GArray *taken, GArray *locks)
{
    g_autoptr(GArray) ids = list_files(reader, subfolder);
    for (guint i = 0; i < ids->len; i++) {
        const uint64_t id = g_array_index(ids, uint64_t, i);
        if (!g_hash_table_contains(reader->passed_by, GSIZE_TO_POINTER(id)) &&
            read_slot(reader, subfolder, id, locks) && taken)
            g_array_append_val(taken, id);
    }
}

/* A test is known only from its own process's slot, which must be read before its children's. */
static void read_slots_of_runs(FolderReader *reader, GHashTable *subfolders, GArray *taken, GArray *locks)
{
    while (reader->unread_runs->len) {
        const uint64_t id = g_array_index(reader->unread_runs, uint64_t, reader->unread_runs->len - 1);
        g_array_set_size(reader->unread_runs, reader->unread_runs->len - 1);
        g_autofree char *subfolder = g_hash_table_remove(subfolders, GSIZE_TO_POINTER(id)) ? folder_slots_of(id) : NULL;
        if (subfolder)
            read_slots(reader, subfolder, taken, locks);
    }
}

/* Returns the ids of the runs that have slots, and makes the known ones unread. */
static GHashTable *list_runs_with_slots(FolderReader *reader)
{
    GHashTable *subfolders = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) ids = folder_list(reader->folder, SLOTS_FOLDER, true, NULL);
    for (guint i = 0; i < ids->len; i++) {
        g_hash_table_add(subfolders, GSIZE_TO_POINTER(g_array_index(ids, uint64_t, i)));
        if (g_hash_table_contains(reader->profile->runs, &g_array_index(ids, uint64_t, i)))
            g_array_append_val(reader->unread_runs, g_array_index(ids, uint64_t, i));
    }
    return subfolders;
}

static void read_all_slots(FolderReader *reader)
{
    g_autoptr(GHashTable) subfolders = list_runs_with_slots(reader);
    read_slots(reader, SLOTS_FOLDER, NULL, NULL);
    read_slots_of_runs(reader, subfolders, NULL, NULL);
    g_autoptr(GList) unknown = g_hash_table_get_keys(subfolders);
    for (const GList *link = unknown; link; link = link->next) {
        g_array_append_vals(reader->unread_runs, &(uint64_t){GPOINTER_TO_SIZE(link->data)}, 1);
        read_slots_of_runs(reader, subfolders, NULL, NULL);
    }
}

/* A build that has started and has no description: its file came after the listing, or is gone. */
static void read_missing_builds(FolderReader *reader, const GArray *listed)
{
    g_autoptr(GPtrArray) builds = values_by_id(reader->profile->builds);
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        if (!build->units->len && !g_array_binary_search((GArray *)listed, &build->id, compare_ids, NULL))
            read_file(reader, BUILDS_FOLDER, build->id, decode_build);
    }
}

static Profile *read_folder(const char *folder, GError **error)
{
    const int lock = folder_lock(folder, LOCK_SH);
    if (lock < 0) {
        fail(error, "%s", g_strerror(errno));
        return NULL;
    }
    FolderReader reader = reader_of(folder);
    g_autoptr(GArray) builds = list_files(&reader, BUILDS_FOLDER);
    for (guint i = 0; i < builds->len; i++)
        read_file(&reader, BUILDS_FOLDER, g_array_index(builds, uint64_t, i), decode_build);
    read_files(&reader, RUNS_FOLDER, decode_archive);
    read_files(&reader, VERDICTS_FOLDER, decode_archive);
    read_all_slots(&reader);
    read_files(&reader, DEATHS_FOLDER, decode_death);
    profile_add_up(reader.profile);
    read_missing_builds(&reader, builds);
    close(lock);
    return reader_finish(&reader);
}

Profile *data_read_without_traces(const char *path, GError **error)
{
    Profile *profile = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        profile = read_folder(path, error);
    } else {
        g_autoptr(GBytes) file = file_read(path, error);
        profile = file ? archive_decode(file, NULL, error) : NULL;
        if (profile)
            profile_add_up(profile);
    }
    g_prefix_error(error, "%s: ", path);
    return profile;
}

Profile *folder_take_slots(const char *folder, const Run *const *runs, guint count, GArray *ids, GArray *locks)
{
    FolderReader reader = reader_of(folder);
    for (guint i = 0; i < count; i++)
        profile_add_run(reader.profile, run_copy(runs[i]));
    profile_add_totals(reader.profile, reader.profile, UNKNOWN_ORIGIN);
    g_autoptr(GHashTable) subfolders = list_runs_with_slots(&reader);
    read_slots_of_runs(&reader, subfolders, ids, locks);
    return reader_finish(&reader);
}
