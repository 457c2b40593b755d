#include "format/run_records.h"

#include "abi/trace.h"
#include "base/file_names.h"
#include "format/archive.h"
#include "format/container.h"
#include "format/data.h"
#include "format/folder/folder.h"
#include "format/folder/holders.h"
#include "format/folder/slots.h"
#include "model/profile/merging.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_UNFOLDED_BYTES = 32 << 20 };

static void make_subfolder(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    g_mkdir_with_parents(folder, 0777);
    if (!mkdir(path, 0777) && !stat(folder, &status) && shared_subfolder_mode(status.st_mode))
        chmod(path, shared_subfolder_mode(status.st_mode));
}

static bool write_record(const char *folder, uint64_t id, Profile *record, const GArray *absorbed, GError **error)
{
    make_subfolder(folder, RUNS_FOLDER);
    g_autofree char *path = id_path(folder, RUNS_FOLDER, id);
    g_autoptr(GBytes) file = archive_encode(record, absorbed);
    return file_write(path, file, error);
}

/* In one record, which has the first one's id. */
static bool write_runs_alone(const char *folder, const Run *const *runs, guint count, GError **error)
{
    g_autoptr(Profile) record = profile_new();
    for (guint i = 0; i < count; i++)
        profile_add_run(record, run_copy(runs[i]));
    profile_add_totals(record, record, runs[0]->id);
    return write_record(folder, runs[0]->id, record, NULL, error);
}

bool data_create(const char *folder, GError **error)
{
    return (!g_mkdir_with_parents(folder, 0777) && !access(folder, W_OK)) ||
           fail(error, "cannot keep data in %s: %s", folder, g_strerror(errno));
}

bool run_record_begin(const char *folder, const Run *run, GError **error)
{
    return data_create(folder, error) && (!run_has_counts_apart(run) || write_runs_alone(folder, &run, 1, error));
}

char *run_record_variable(const Run *run)
{
    return g_strdup_printf("%0*" G_GINT64_MODIFIER "x%c", ID_DIGITS, run->id,
                           run_has_counts_apart(run) ? RUN_APART : '\0');
}

/* As the runtime finds it. */
static uint64_t origin_of(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, ORIGIN_FILE, NULL), *boot_id = NULL;
    OriginRecord record = {.seed = (uint64_t)g_random_int() << 32 | g_random_int()};
    const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    struct stat status = {0};
    if (descriptor >= 0) {
        flock(descriptor, LOCK_EX);
        if (pread(descriptor, &record.seed, sizeof record.seed, 0) == sizeof record.seed ||
            pwrite(descriptor, &record.seed, sizeof record.seed, 0) == sizeof record.seed)
            fstat(descriptor, &status);
        close(descriptor);
    }
    record.device = status.st_dev;
    record.inode = status.st_ino;
    record.changed_ns = nanoseconds_of(status.st_ctim);
    if (g_file_get_contents(BOOT_ID_FILE, &boot_id, NULL, NULL))
        g_strlcpy(record.boot_id, boot_id, sizeof record.boot_id);
    return file_check(FILE_CHECK_SEED, &record, sizeof record);
}

/* Each record is an origin of its own, so that reading a folder's records adds them up. */
static bool add_to_record(const char *folder, uint64_t id, Profile *addition, GError **error)
{
    g_autofree char *path = id_path(folder, RUNS_FOLDER, id);
    g_autoptr(Profile) record = access(path, F_OK) ? profile_new() : data_read(path, error);
    if (!record)
        return false;
    profile_add_totals(record, addition, file_check(origin_of(folder), &id, sizeof id));
    profile_absorb(record, addition);
    return write_record(folder, id, record, NULL, error);
}

static bool add_to_shared_record(const char *folder, const Run *run, const char *program, GError **error)
{
    program = run->arguments ? run->command : program;
    Run *shared = run_new(file_check(FILE_CHECK_SEED + run->status, program, strlen(program)), "", program);
    shared->started_ns = run->started_ns;
    shared->times = 1;
    shared->ending = run->ending;
    shared->status = run->status;
    g_autoptr(Profile) addition = profile_new();
    profile_add_run(addition, shared);
    return add_to_record(folder, shared->id, addition, error);
}

bool run_record_add(const char *folder, uint64_t id, Profile *addition, GError **error)
{
    if (!data_create(folder, error))
        return false;
    const int lock = folder_lock(folder, LOCK_EX);
    if (lock < 0)
        return fail(error, "cannot add to %s: %s", folder, g_strerror(errno));
    const bool is_added = add_to_record(folder, id, addition, error);
    close(lock);
    return is_added;
}

static gboolean has_not_died(void *id G_GNUC_UNUSED, void *process, void *unused G_GNUC_UNUSED)
{
    return ((const Process *)process)->fate != PROCESS_DIED;
}

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

static void remove_slots(const char *folder, GArray *ids)
{
    g_array_sort(ids, compare_ids);
    g_autoptr(GArray) runs = folder_list(folder, SLOTS_FOLDER, true, NULL);
    for (guint i = 0; i < runs->len; i++) {
        g_autofree char *subfolder = folder_slots_of(g_array_index(runs, uint64_t, i));
        g_autoptr(GArray) slots = folder_list(folder, subfolder, false, NULL);
        bool had_some = false;
        for (guint j = 0; j < slots->len; j++) {
            g_autofree char *path = id_path(folder, subfolder, g_array_index(slots, uint64_t, j));
            had_some |=
                g_array_binary_search(ids, &g_array_index(slots, uint64_t, j), compare_ids, NULL) && !unlink(path);
        }
        g_autofree char *emptied = g_build_filename(folder, subfolder, NULL);
        if (had_some)
            rmdir(emptied);
    }
}

/* The record names the slots that it has absorbed, so it does not matter if we stop before they are removed. */
static bool fold_slots(const char *folder, const Run *const *runs, guint count, GError **error)
{
    /* Each slot is held by a descriptor until it is gone. */
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) locks = g_array_new(false, false, sizeof(int));
    g_array_set_clear_func(locks, close_descriptor);
    g_autoptr(Profile) record = folder_take_slots(folder, runs, count, ids, locks);
    if (record->problems->len)
        return write_runs_alone(folder, runs, count, error);

    g_hash_table_remove_all(record->units);
    g_hash_table_foreach_remove(record->processes, has_not_died, NULL);
    if (!write_record(folder, runs[0]->id, record, ids, error))
        return false;
    remove_slots(folder, ids);
    return true;
}

static int lock_to_record(const char *folder, GError **error)
{
    const int lock = folder_lock(folder, LOCK_EX);
    if (lock < 0)
        fail(error, "cannot record the run in %s: %s", folder, g_strerror(errno));
    return lock;
}

bool run_record_end(const char *folder, const Run *run, const char *program, GError **error)
{
    const int lock = lock_to_record(folder, error);
    if (lock < 0)
        return false;
    const bool recorded = *run->label                      ? fold_slots(folder, &run, 1, error)
                          : run->ending == ENDED_BY_SIGNAL ? write_runs_alone(folder, &run, 1, error)
                                                           : add_to_shared_record(folder, run, program, error);
    close(lock);
    return recorded;
}

/* Of all runs: the tests inside a process are not known until its slot is read. */
static uint64_t bytes_in_slots_of_runs(const char *folder)
{
    uint64_t bytes = 0;
    g_autoptr(GArray) runs = folder_list(folder, SLOTS_FOLDER, true, NULL);
    for (guint i = 0; i < runs->len && bytes <= MOST_UNFOLDED_BYTES; i++) {
        g_autofree char *subfolder = folder_slots_of(g_array_index(runs, uint64_t, i));
        g_autoptr(GArray) slots = folder_list(folder, subfolder, false, NULL);
        for (guint j = 0; j < slots->len; j++) {
            g_autofree char *path = id_path(folder, subfolder, g_array_index(slots, uint64_t, j));
            struct stat status;
            bytes += stat(path, &status) ? 0 : (uint64_t)status.st_blocks * S_BLKSIZE;
        }
    }
    return bytes;
}

bool run_record_end_suite(const char *folder, const GPtrArray *runs, GError **error)
{
    const int lock = lock_to_record(folder, error);
    if (lock < 0)
        return false;
    const bool recorded = (bytes_in_slots_of_runs(folder) > MOST_UNFOLDED_BYTES ? fold_slots : write_runs_alone)(
        folder, (const Run *const *)runs->pdata, runs->len, error);
    close(lock);
    return recorded;
}

bool run_has_tests_inside(const char *folder, const Run *run)
{
    g_autofree char *subfolder = folder_slots_of(run->id);
    g_autoptr(GArray) slots = folder_list(folder, subfolder, false, NULL);
    bool has_tests = false;
    for (guint i = 0; i < slots->len && !has_tests; i++) {
        g_autofree char *path = id_path(folder, subfolder, g_array_index(slots, uint64_t, i));
        const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        has_tests = descriptor >= 0 && slot_has_tests(descriptor);
        if (descriptor >= 0)
            close(descriptor);
    }
    return has_tests;
}

static bool empty_subfolder(const char *folder, const char *subfolder, unsigned *in_use, GError **error)
{
    g_autoptr(GArray) ids = folder_list(folder, subfolder, false, NULL);
    for (guint i = 0; i < ids->len; i++) {
        g_autofree char *path = id_path(folder, subfolder, g_array_index(ids, uint64_t, i));
        *in_use += file_is_held(path);
        if (unlink(path) && errno != ENOENT)
            return fail(error, "cannot remove %s: %s", path, g_strerror(errno));
    }
    g_autofree char *path = g_build_filename(folder, subfolder, NULL);
    if (ids->len)
        rmdir(path);
    return true;
}

static bool reset_folder(const char *folder, unsigned *in_use, GError **error)
{
    g_autoptr(GPtrArray) subfolders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) runs = folder_list(folder, SLOTS_FOLDER, true, NULL);
    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_add(subfolders, folder_slots_of(g_array_index(runs, uint64_t, i)));
    g_autofree char *origin = g_build_filename(folder, ORIGIN_FILE, NULL);
    struct stat status;
    if (!lstat(origin, &status) && status.st_size == sizeof(uint64_t) && unlink(origin))
        return fail(error, "cannot remove %s: %s", origin, g_strerror(errno));
    /* Maps go last: if this stops half way, what is left can still be read. */
    const char *const fixed[] = {SLOTS_FOLDER,    TRACES_FOLDER, DEATHS_FOLDER, RUNS_FOLDER,
                                 VERDICTS_FOLDER, BUILDS_FOLDER, MAPS_FOLDER};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_ptr_array_add(subfolders, g_strdup(fixed[i]));
    for (guint i = 0; i < subfolders->len; i++)
        if (!empty_subfolder(folder, subfolders->pdata[i], in_use, error))
            return false;
    return true;
}

bool data_reset(const char *path, unsigned *slots_in_use, GError **error)
{
    *slots_in_use = 0;
    const int lock = folder_lock(path, LOCK_EX);
    if (lock >= 0) {
        const bool emptied = reset_folder(path, slots_in_use, error);
        close(lock);
        return emptied;
    }
    if (errno == ENOENT)
        return true;
    g_autoptr(Profile) old = data_read(path, error);
    g_autoptr(Profile) nothing = profile_new();
    g_autoptr(GBytes) file = archive_encode(nothing, NULL);
    return old && file_write(path, file, error);
}

bool verdicts_save(const char *folder, Verdicts *verdicts, GError **error)
{
    uint64_t id = verdicts_id(verdicts->context, verdicts->function);
    g_autofree char *path = id_path(folder, VERDICTS_FOLDER, id);
    g_autoptr(Profile) holder = profile_new();
    profile_add_verdicts(holder, verdicts);
    g_autoptr(GBytes) file = archive_encode(holder, NULL);
    g_ptr_array_unref(take_values(holder->verdicts));
    make_subfolder(folder, VERDICTS_FOLDER);
    return file_write(path, file, error);
}
