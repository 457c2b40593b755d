#include "slot_claim.h"

#include "folder.h"
#include "modules.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static bool none_was_free;

static bool is_child;
static _Atomic long *family_position; /* In the folder of slots; null until there is a fork. */

enum { MOST_TRIES_IN_CHILD = 16 };

void slot_claim_before_fork(void)
{
    const long page = family_position
                          ? -1
                          : SYSTEM(mmap, NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page >= 0)
        family_position = (_Atomic long *)page;
}

void slot_claim_in_child(void)
{
    none_was_free = false;
    is_child = family_position;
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

typedef struct {
    long position;
    uint32_t tries_left;
} SlotSearch;

static long search_on(long directory, SlotSearch *search, uint64_t *id, const SlotOwner *process)
{
    static _Alignas(struct dirent64) char names[PAGE_BYTES];
    long file = -EAGAIN;
    if (is_child)
        SYSTEM(lseek, directory, search->position, SEEK_SET);
    for (long bytes = 0;
         file < 0 && search->tries_left && (bytes = SYSTEM(getdents64, directory, names, sizeof names)) > 0;) {
        for (long at = 0; file < 0 && search->tries_left && at < bytes;) {
            const struct dirent64 *entry = (const struct dirent64 *)(names + at);
            at += entry->d_reclen;
            *id = parse_id(entry->d_name);
            if (*id && entry->d_type != DT_DIR) {
                file = lock_if_free(*id, process);
                search->tries_left--;
            }
            /* The next child starts at this one's file, which is the likeliest to be free again. */
            search->position = file < 0 ? entry->d_off : search->position;
        }
    }
    return file;
}

static long lock_free_file(uint64_t *id, const SlotOwner *process)
{
    const long directory = folder_open(folder_slots(), 0, O_RDONLY | O_DIRECTORY);
    if (directory < 0)
        return directory;
    const long start = is_child ? *family_position : 0;
    SlotSearch search = {start, is_child ? MOST_TRIES_IN_CHILD : UINT32_MAX};
    long file = search_on(directory, &search, id, process);
    if (file < 0 && search.tries_left && start) {
        search.position = 0;
        file = search_on(directory, &search, id, process);
    }
    if (is_child)
        *family_position = search.position;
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
    return lease ? 0 : map_error();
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
    if (known_unit_count > FIRST_UNIT && folder_stat(MAPS_FOLDER, known_units[FIRST_UNIT].id, &status))
        return -ENOENT;
    long file = none_was_free ? -EAGAIN : lock_free_file(&slot->id, process);
    none_was_free = file < 0;
    const long result = file < 0 ? hold_new_file(&slot->id, process) : hold_lock(file);
    file = result ? result : folder_open(folder_slots(), slot->id, O_RDWR);
    if (file < 0)
        return file;
    slot->header = map_shared(NULL, PAGE_BYTES, file, 0);
    SYSTEM(close, file);
    return slot->header ? 0 : map_error();
}

bool slot_claim_file(Slot *slot, const SlotOwner *process)
{
    const long result = folder_prepare() ? claim(slot, process) : -ENOENT;
    if (result) {
        folder_report(result);
        slot->id = 0;
        slot->header = map_private(NULL, PAGE_BYTES);
    }
    return slot->header;
}
