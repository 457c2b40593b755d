#include "slot_file.h"

#include "folder.h"
#include "modules.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

static bool none_was_free;

void slot_file_forget_search(void)
{
    none_was_free = false;
}

static bool extents_are_sound(long file, const SlotHeader *header, uint64_t size)
{
    static Extent batch[128];
    for (uint32_t done = 0; done < header->extent_count;) {
        const long bytes = SYSTEM(pread64, file, batch, sizeof batch, header->directory + done * sizeof *batch);
        if (bytes < (long)sizeof *batch)
            return false;
        for (size_t i = 0; i < (size_t)bytes / sizeof *batch && done < header->extent_count; i++, done++)
            if (batch[i].check != extent_check(&batch[i]) || batch[i].offset + batch[i].bytes > size)
                return false;
    }
    return true;
}

/* A process in another namespace cannot be asked, so its slots are left to it. */
static bool may_be_alive(Holder holder, const SlotOwner *process)
{
    return holder.process && (!holder.pid_namespace || holder.pid_namespace != process->pid_namespace ||
                              SYSTEM(kill, holder.process, 0) != -ESRCH);
}

/* A damaged slot is left as it is, for a reader to report; so is one of another origin, for a merge to recognise. */
static bool take_over(long file, const SlotOwner *process)
{
    static SlotHeader header;
    static struct stat status;
    if (SYSTEM(fstat, file, &status) || !status.st_nlink || status.st_size < PAGE_BYTES ||
        SYSTEM(pread64, file, &header, sizeof header, 0) != sizeof header || header.file.magic != FILE_MAGIC ||
        header.file.version != FORMAT_VERSION || header.file.kind != FILE_SLOT ||
        header.owner.origin != process->origin || may_be_alive(header.holder, process) ||
        header.extent_count > header.directory_capacity || header.frame_bytes > FRAME_STORE_BYTES ||
        !extents_are_sound(file, &header, (uint64_t)status.st_size))
        return false;
    const Holder holder = {process->process, process->pid_namespace};
    return !header.holder.process || !write_all(file, &holder, sizeof holder, offsetof(SlotHeader, holder));
}

static long lock_if_free(uint64_t id, const SlotOwner *process)
{
    const long file = folder_open(folder_slots(), id, O_RDWR);
    if (file < 0 || (!SYSTEM(flock, file, LOCK_EX | LOCK_NB) && take_over(file, process)))
        return file;
    SYSTEM(close, file);
    return -EAGAIN;
}

static long lock_free_file(uint64_t *id, const SlotOwner *process)
{
    static _Alignas(struct dirent64) char names[PAGE_BYTES];
    const long directory = folder_open(folder_slots(), 0, O_RDONLY | O_DIRECTORY);
    if (directory < 0)
        return directory;
    long file = -EAGAIN;
    for (long bytes = 0; file < 0 && (bytes = SYSTEM(getdents64, directory, names, sizeof names)) > 0;) {
        for (long at = 0; file < 0 && at < bytes;) {
            const struct dirent64 *entry = (const struct dirent64 *)(names + at);
            at += entry->d_reclen;
            *id = parse_id(entry->d_name);
            if (*id && entry->d_type != DT_DIR)
                file = lock_if_free(*id, process);
        }
    }
    SYSTEM(close, directory);
    return file;
}

/*
 * A flock lasts as long as its open file, and a mapping keeps that open: the lock is held with no descriptor, until
 * the process ends or calls exec. Children do not inherit this mapping, and the others come from another open file.
 */
static long hold_lock(long file)
{
    void *lease = map_shared(NULL, PAGE_BYTES, file, 0);
    if (lease)
        SYSTEM(madvise, lease, PAGE_BYTES, MADV_DONTFORK);
    SYSTEM(close, file);
    return lease ? 0 : -ENOMEM;
}

/* No other process opens the file yet, so a lock that is in the way is our own. */
static long name_holder_unless_locked(const SlotOwner *process)
{
    const long file = folder_reopen_file();
    if (file < 0)
        return file;
    const Holder holder = {process->process, process->pid_namespace};
    const long result = SYSTEM(flock, file, LOCK_EX | LOCK_NB) == -EWOULDBLOCK
                            ? 0
                            : write_all(file, &holder, sizeof holder, offsetof(SlotHeader, holder));
    SYSTEM(close, file);
    return result;
}

static long hold_new_file(uint64_t *id, const SlotOwner *process)
{
    static SlotHeader header = {
        .file = {FILE_MAGIC, FORMAT_VERSION, FILE_SLOT, 0, 0},
        .directory = FIRST_DIRECTORY,
        .directory_capacity = (PAGE_BYTES - FIRST_DIRECTORY) / sizeof(Extent),
    };
    const long file = folder_begin_file(folder_slots());
    if (file < 0)
        return file;
    *id = random_id();
    header.owner.origin = process->origin;

    long result = SYSTEM(flock, file, LOCK_EX | LOCK_NB);
    result = result ? result : allocate_blocks(file, 0, PAGE_BYTES);
    result = result ? result : write_all(file, &header, sizeof header, 0);
    if (result)
        SYSTEM(close, file);
    result = result ? result : hold_lock(file);
    result = result ? result : name_holder_unless_locked(process);
    return folder_finish_file(folder_slots(), *id, result);
}

static long claim(Slot *slot, const SlotOwner *process)
{
    /* If the folder has been emptied since the program started, nobody could read new counts. */
    static struct stat status;
    if (known_unit_count && folder_stat(MAPS_FOLDER, known_units[0].id, &status))
        return -ENOENT;
    long file = none_was_free ? -EAGAIN : lock_free_file(&slot->id, process);
    none_was_free = file < 0;
    const long result = file < 0 ? hold_new_file(&slot->id, process) : hold_lock(file);
    file = result ? result : folder_open(folder_slots(), slot->id, O_RDWR);
    if (file < 0)
        return file;
    slot->header = map_shared(NULL, PAGE_BYTES, file, 0);
    SYSTEM(close, file);
    return slot->header ? 0 : -ENOMEM;
}

bool slot_file_claim(Slot *slot, const SlotOwner *process)
{
    const long result = folder_prepare() ? claim(slot, process) : -ENOENT;
    if (result) {
        folder_report(result);
        slot->id = 0;
        slot->header = map_private(NULL, PAGE_BYTES);
    }
    return slot->header;
}

static void give_up(SlotFile *file, long error)
{
    folder_report(error);
    file->slot->header->losses |= LOSS_NO_ROOM;
}

static long read_directory(SlotFile *file, uint32_t new_extents)
{
    static struct stat status;
    const SlotHeader *header = file->slot->header;
    const long result = SYSTEM(fstat, file->descriptor, &status);
    if (result)
        return result;
    file->end = ((uint64_t)status.st_size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    file->count = header->extent_count;
    file->extents_bytes = ((size_t)file->count + new_extents) * sizeof(Extent);
    file->extents = map_private(NULL, file->extents_bytes);
    if (!file->extents)
        return -ENOMEM;
    const size_t bytes = file->count * sizeof(Extent);
    return SYSTEM(pread64, file->descriptor, file->extents, bytes, header->directory) == (long)bytes ? 0 : -EIO;
}

void slot_file_open(SlotFile *file, Slot *slot, uint32_t new_extents)
{
    zero_bytes(file, sizeof *file);
    file->slot = slot;
    file->descriptor = slot->id ? folder_open(folder_slots(), slot->id, O_RDWR) : -ENOENT;
    const long result = file->descriptor < 0 ? file->descriptor : read_directory(file, new_extents);
    if (!result)
        return;
    give_up(file, result);
    if (file->descriptor >= 0)
        SYSTEM(close, file->descriptor);
    file->descriptor = result;
    file->count = 0;
}

static const Extent *find_extent(SlotFile *file, ExtentKind kind, uint64_t key)
{
    for (uint32_t tried = 0; tried < file->count; tried++, file->cursor++) {
        const Extent *extent = &file->extents[file->cursor %= file->count];
        if (extent->key == key && extent->kind == kind)
            return extent;
    }
    return NULL;
}

bool slot_file_has(SlotFile *file, ExtentKind kind, uint64_t key)
{
    return find_extent(file, kind, key);
}

/* The blocks are reserved now, since a store to a hole would raise SIGBUS on a full disk. */
static long grow(SlotFile *file, uint64_t bytes, uint64_t *offset)
{
    const long result = allocate_blocks(file->descriptor, file->end, bytes);
    *offset = file->end;
    file->end += result ? 0 : bytes;
    return result;
}

static long move_directory(SlotFile *file)
{
    volatile SlotHeader *header = file->slot->header;
    const uint64_t bytes = (2 * sizeof(Extent) * file->count / PAGE_BYTES + 1) * PAGE_BYTES;
    uint64_t offset = 0;
    long result = grow(file, bytes, &offset);
    result = result ? result : write_all(file->descriptor, file->extents, file->count * sizeof(Extent), offset);
    if (!result) {
        header->directory = offset;
        header->directory_capacity = (uint32_t)(bytes / sizeof(Extent));
    }
    return result;
}

/* The count is raised last, so that a kill at any point leaves a sound file. */
static const Extent *add_extent(SlotFile *file, ExtentKind kind, uint64_t key, uint64_t bytes)
{
    SlotHeader *header = file->slot->header;
    Extent *extent = &file->extents[file->count];
    *extent = (Extent){.key = key, .bytes = bytes, .kind = kind};
    long result = file->count < header->directory_capacity ? 0 : move_directory(file);
    result = result ? result : grow(file, bytes, &extent->offset);
    extent->check = extent_check(extent);
    const uint64_t place = header->directory + file->count * sizeof *extent;
    result = result ? result : write_all(file->descriptor, extent, sizeof *extent, place);
    if (result) {
        give_up(file, result);
        return NULL;
    }
    header->extent_count = ++file->count;
    return extent;
}

static void map_pending(SlotFile *file)
{
    if (file->pending.bytes &&
        !map_shared(file->pending.address, file->pending.bytes, file->descriptor, file->pending.offset)) {
        give_up(file, -ENOMEM);
        file->out_of_memory |= !map_private(file->pending.address, file->pending.bytes);
    }
    file->pending.bytes = 0;
}

void slot_file_map(SlotFile *file, ExtentKind kind, uint64_t key, void *address, uint64_t bytes)
{
    if (!bytes)
        return;
    const Extent *extent = find_extent(file, kind, key);
    if (!extent && file->descriptor >= 0)
        extent = add_extent(file, kind, key, bytes);
    if (!extent || extent->bytes != bytes) {
        file->out_of_memory |= !map_private(address, bytes);
        return;
    }
    if (!file->pending.bytes || address != file->pending.address + file->pending.bytes ||
        extent->offset != file->pending.offset + file->pending.bytes) {
        map_pending(file);
        file->pending.address = address;
        file->pending.offset = extent->offset;
    }
    file->pending.bytes += bytes;
}

bool slot_file_close(SlotFile *file)
{
    map_pending(file);
    if (file->extents)
        SYSTEM(munmap, file->extents, file->extents_bytes);
    if (file->descriptor >= 0)
        SYSTEM(close, file->descriptor);
    return !file->out_of_memory;
}
