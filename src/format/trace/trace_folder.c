#include "format/trace/trace_folder.h"

#include "format/container.h"
#include "format/folder/folder.h"
#include "format/folder/holders.h"
#include "format/folder/recording.h"
#include "format/map/map_file.h"

#include <unistd.h>

static void process_free(TracedProcess *process)
{
    g_free(process->path);
    g_free(process->command);
    g_ptr_array_unref(process->manifest.units);
    g_array_unref(process->manifest.pages);
    g_free(process);
}

static void thread_free(ThreadFiles *thread)
{
    trace_stream_free(thread->stream);
    g_free(thread);
}

static void note_problem(const TraceFolder *folder, const char *path, const char *cause)
{
    g_ptr_array_add(folder->profile->problems, g_strdup_printf("%s: %s", path, cause));
}

/* Only a program that is still running has maps that the profile lacks. Other causes have been reported. */
static const Unit *find_unit(const TraceFolder *folder, uint64_t id)
{
    const Unit *known = g_hash_table_lookup(folder->profile->units, &id);
    g_autofree char *path = known ? NULL : id_path(folder->folder, MAPS_FOLDER, id);
    g_autoptr(GBytes) file = path ? file_read(path, NULL) : NULL;
    g_autoptr(Unit) unit = file ? map_file_decode(file, NULL) : NULL;
    if (unit && unit->id == id)
        profile_add_unit(folder->profile, g_steal_pointer(&unit));
    return g_hash_table_lookup(folder->profile->units, &id);
}

static bool read_manifest(const TraceFolder *folder, TracedProcess *process, GError **error)
{
    const bool held = file_is_held(process->path);
    g_autoptr(GBytes) file = file_read(process->path, error);
    if (!file || !file_check_header(file, FILE_MANIFEST, sizeof(ManifestHeader), error))
        return false;
    size_t size = 0;
    const ManifestHeader *header = g_bytes_get_data(file, &size);
    process->header = *header;
    process->fate = held ? PROCESS_RUNNING : header->owner.ending_on_purpose ? PROCESS_EXITED : PROCESS_DIED;
    const ManifestEntry *entries = (const ManifestEntry *)(header + 1);
    for (; process->entry_count < (size - sizeof *header) / sizeof *entries; process->entry_count++) {
        const ManifestEntry *entry = &entries[process->entry_count];
        if (entry->check != manifest_entry_check(entry))
            return fail(error, "corrupt: an entry's checksum does not match");
        const FunctionPage page = {find_unit(folder, entry->unit), entry->page};
        if (entry->page != NO_PAGE)
            g_array_append_val(process->manifest.pages, page);
        else if (page.unit)
            g_ptr_array_add(process->manifest.units, (void *)page.unit);
    }
    return true;
}

void trace_folder_refresh_process(TraceFolder *folder, TracedProcess *process)
{
    read_manifest(folder, process, NULL);
}

static const Unit *find_listed_unit(uint64_t id, void *manifest)
{
    return manifest_unit(manifest, id);
}

static GArray *read_frames(const ProcessManifest *manifest, const GArray *words)
{
    g_auto(DecodedFrames) decoded = decoded_frames_new();
    frames_decode((FrameSource){manifest->version, find_listed_unit, (void *)manifest}, words->data,
                  words->len * sizeof(uint64_t), &decoded);
    return g_array_ref(decoded.frames);
}

static TracedProcess *find_process(const TraceFolder *folder, uint64_t id)
{
    TracedProcess *process = g_hash_table_lookup(folder->processes, GSIZE_TO_POINTER(id));
    if (process)
        return process;
    process = g_new0(TracedProcess, 1);
    process->path = id_path(folder->folder, TRACES_FOLDER, id);
    process->fate = PROCESS_DIED;
    process->manifest =
        (ProcessManifest){g_ptr_array_new(), g_array_new(false, false, sizeof(FunctionPage)), 0, read_frames};
    g_autoptr(GError) error = NULL;
    if (!read_manifest(folder, process, &error))
        note_problem(folder, process->path, error->message);
    process->manifest.version = process->header.file.version;
    process->command = owner_command(&process->header.owner);
    g_hash_table_insert(folder->processes, GSIZE_TO_POINTER(id), process);
    return process;
}

static ThreadFiles *find_thread(const TraceFolder *folder, const TraceHeader *header)
{
    ThreadFiles *thread = g_hash_table_lookup(folder->by_stream, GSIZE_TO_POINTER(header->stream));
    if (thread)
        return thread;
    TracedProcess *process = find_process(folder, header->manifest);
    const SlotOwner *owner = &process->header.owner;
    const TracedThread info = {
        .pid = owner->process,
        .tid = header->thread,
        .process = process_id(owner->process, owner->started_ns),
        .run = owner->run,
        .started_ns = header->started_ns,
        .command = process->command,
        .keeps_last = process->header.keeps_last,
    };
    thread = g_memdup2(&(ThreadFiles){info, *header, process, trace_stream_new()}, sizeof *thread);
    g_hash_table_insert(folder->by_stream, GSIZE_TO_POINTER(header->stream), thread);
    g_ptr_array_add(folder->threads, thread);
    return thread;
}

/* A file that has gone was a running thread's. */
static void add_file(TraceFolder *folder, uint64_t id)
{
    g_autofree char *path = id_path(folder->folder, TRACES_FOLDER, id);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = file_read(path, &error);
    TraceHeader header;
    folder->bytes += file ? g_bytes_get_size(file) : 0;
    if (file && file_check_header(file, FILE_MANIFEST, sizeof(FileHeader), NULL))
        find_process(folder, id);
    else if (file && trace_header_read(file, &header, &error))
        trace_stream_add(find_thread(folder, &header)->stream, (TraceFile){g_steal_pointer(&path), header});
    else if (!access(path, F_OK))
        note_problem(folder, path, error->message);
}

bool process_logs_memory(const TracedProcess *process)
{
    const Unit *first =
        process->manifest.pages->len ? g_array_index(process->manifest.pages, FunctionPage, 0).unit : NULL;
    return first && first->sites;
}

/* Those that have a number keep it. */
static int oldest_first(const void *left, const void *right)
{
    const TracedThread *first = &(*(ThreadFiles *const *)left)->info, *second = &(*(ThreadFiles *const *)right)->info;
    const int order = COMPARE(first->number - 1, second->number - 1);
    return order ? order : COMPARE(first->started_ns, second->started_ns);
}

void trace_folder_refresh(TraceFolder *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) ids = folder_list(folder->folder, TRACES_FOLDER, false, &error);
    if (error) {
        g_autofree char *path = g_build_filename(folder->folder, TRACES_FOLDER, NULL);
        note_problem(folder, path, error->message);
    }
    for (guint i = 0; i < ids->len; i++)
        if (g_hash_table_add(folder->seen, GSIZE_TO_POINTER(g_array_index(ids, uint64_t, i))))
            add_file(folder, g_array_index(ids, uint64_t, i));
    g_ptr_array_sort(folder->threads, oldest_first);
    for (guint i = 0; i < folder->threads->len; i++) {
        ThreadFiles *thread = folder->threads->pdata[i];
        const ThreadFiles *parent = g_hash_table_lookup(folder->by_stream, GSIZE_TO_POINTER(thread->header.parent));
        thread->info.number = i + 1;
        const bool is_alike = parent && process_logs_memory(parent->process) == process_logs_memory(thread->process);
        thread->info.parent = is_alike && thread->header.forked_from ? parent->info.number : 0;
    }
}

TraceFolder *trace_folder_open(const char *folder, Profile *profile)
{
    TraceFolder *opened = g_new(TraceFolder, 1);
    *opened = (TraceFolder){
        .folder = g_strdup(folder),
        .profile = profile,
        .seen = g_hash_table_new(NULL, NULL),
        .processes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)process_free),
        .by_stream = g_hash_table_new(NULL, NULL),
        .threads = g_ptr_array_new_with_free_func((GDestroyNotify)thread_free),
    };
    trace_folder_refresh(opened);
    return opened;
}

void trace_folder_free(TraceFolder *folder)
{
    g_free(folder->folder);
    g_hash_table_unref(folder->seen);
    g_hash_table_unref(folder->processes);
    g_hash_table_unref(folder->by_stream);
    g_ptr_array_unref(folder->threads);
    g_free(folder);
}
