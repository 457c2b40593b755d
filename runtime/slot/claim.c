#include "slot/claim.h"

#include "folder.h"
#include "mappings.h"
#include "modules.h"
#include "process.h"
#include "slot/windows.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static _Atomic long *family_position; /* In the folder of slots; null until there is a fork. */

enum {
    MOST_TRIES_IN_CHILD = 16,
    MOST_DEAD_TENANTS = 64,
    SMALL_SLOT_BYTES = 2 << 20,
    LEAST_TRIMMED_BYTES = 2 * PAGE_BYTES,
};

bool claim_has_forked(void)
{
    return family_position;
}

void claim_before_fork(void)
{
    const long page = family_position
                          ? -1
                          : SYSTEM(mmap, NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page >= 0)
        family_position = (_Atomic long *)page;
}

static uint64_t program_identity(void)
{
    static struct stat status;
    SYSTEM(newfstatat, AT_FDCWD, "/proc/self/exe", &status, 0);
    const uint64_t parts[] = {status.st_dev, status.st_ino, nanoseconds(status.st_mtim)};
    return file_check(FILE_CHECK_SEED, parts, sizeof parts);
}

typedef struct {
    BlockHeader block;
    Tenant tenant; /* If it is one. */
} BlockStart;

/* Reads the next block from `*offset` on. Its kind is 0 if there is none, and the offset is then not the end if the
 * file is damaged. */
static const BlockStart *read_block(long file, uint64_t *offset, uint64_t end)
{
    static uint8_t buffer[2 * PAGE_BYTES];
    static BlockStart start;
    start.block.kind = 0;
    while (*offset < end) {
        const long bytes = SYSTEM(pread64, file, buffer, sizeof buffer, *offset);
        long at = 0;
        while (at + BLOCK_ALIGNMENT <= bytes && !((const BlockHeader *)(buffer + at))->kind)
            at += BLOCK_ALIGNMENT;
        *offset = *offset + (uint64_t)at < end ? *offset + (uint64_t)at : end;
        if (at)
            continue;
        copy_bytes(&start, buffer, sizeof start);
        if (bytes < BLOCK_ALIGNMENT || !block_is_sound(&start.block, end - *offset))
            start.block.kind = 0;
        break;
    }
    return &start;
}

static bool has_room_for_tenant(long file, const SlotHeader *header)
{
    uint64_t offset = FIRST_BLOCK;
    unsigned dead = 0;
    for (const BlockStart *at; (at = read_block(file, &offset, header->end))->block.kind; offset += at->block.bytes) {
        const TenantState state = at->block.kind == BLOCK_TENANT ? (TenantState)at->tenant.state : TENANT_FREE;
        if (state == TENANT_ACTIVE && header->lock_is_short && process_may_be_alive(&at->tenant.owner))
            return false;
        dead += state == TENANT_DEAD;
    }
    return offset == header->end && dead < MOST_DEAD_TENANTS;
}

static void trim_other_builds(long file, uint64_t end)
{
    uint64_t offset = FIRST_BLOCK;
    for (const BlockStart *at; (at = read_block(file, &offset, end))->block.kind; offset += at->block.bytes)
        if (at->block.kind == BLOCK_COUNTERS && at->block.bytes >= LEAST_TRIMMED_BYTES &&
            !modules_have_unit(at->block.key))
            windows_trim(file, offset, at->block.bytes);
}

/*
 * A damaged slot is left as it is, for a reader to report; so is one of another origin, for a merge to recognise. All
 * of a slot is mapped, so a large one is left to the program that has made it so.
 */
static bool can_take(long file)
{
    static SlotHeader header;
    static struct stat status;
    if (SYSTEM(fstat, file, &status) || !status.st_nlink ||
        SYSTEM(pread64, file, &header, sizeof header, 0) != sizeof header || header.file.magic != FILE_MAGIC ||
        header.file.version != FORMAT_VERSION || header.file.kind != FILE_SLOT ||
        header.origin != process_description()->origin || header.end > (uint64_t)status.st_size ||
        header.end % BLOCK_ALIGNMENT || header.has_tests || header.page_bytes != page_bytes() ||
        !has_room_for_tenant(file, &header))
        return false;
    if (modules_are_new)
        trim_other_builds(file, header.end);
    return header.end <= SMALL_SLOT_BYTES + 2 * modules_counter_bytes || header.program == program_identity();
}

static long lock_if_free(uint64_t id)
{
    const long file = folder_open(folder_slots(), id, O_RDWR);
    if (file < 0 || (!SYSTEM(flock, file, LOCK_EX | LOCK_NB) && can_take(file)))
        return file;
    SYSTEM(close, file);
    return -EAGAIN;
}

typedef struct {
    long position;
    uint32_t tries_left;
} SlotSearch;

static long search_on(long directory, SlotSearch *search, uint64_t *id)
{
    static _Alignas(struct dirent64) char names[PAGE_BYTES];
    long file = -EAGAIN;
    if (family_position)
        SYSTEM(lseek, directory, search->position, SEEK_SET);
    for (long bytes = 0;
         file < 0 && search->tries_left && (bytes = SYSTEM(getdents64, directory, names, sizeof names)) > 0;) {
        for (long at = 0; file < 0 && search->tries_left && at < bytes;) {
            const struct dirent64 *entry = (const struct dirent64 *)(names + at);
            at += entry->d_reclen;
            *id = parse_id(entry->d_name);
            if (*id && entry->d_type != DT_DIR) {
                file = lock_if_free(*id);
                search->tries_left--;
            }
            /* The next child starts at this one's file, which is the likeliest to be free again. */
            search->position = file < 0 ? entry->d_off : search->position;
        }
    }
    return file;
}

static long lock_free_file(uint64_t *id)
{
    const long directory = folder_open(folder_slots(), 0, O_RDONLY | O_DIRECTORY);
    if (directory < 0)
        return directory;
    const long start = family_position ? *family_position : 0;
    SlotSearch search = {start, family_position ? MOST_TRIES_IN_CHILD : UINT32_MAX};
    long file = search_on(directory, &search, id);
    if (file < 0 && search.tries_left && start) {
        search.position = 0;
        file = search_on(directory, &search, id);
    }
    if (family_position)
        *family_position = search.position;
    SYSTEM(close, directory);
    return file;
}

/* A flock lasts as long as its open file. This maps and closes one, and sees whether another can then have the lock. */
static long test_lock(SlotHeader *header)
{
    const long file = folder_reopen_file();
    void *mapping = file < 0 || SYSTEM(flock, file, LOCK_EX | LOCK_NB) ? NULL : map_shared(NULL, PAGE_BYTES, file, 0);
    if (file >= 0)
        SYSTEM(close, file);
    const long other = mapping ? folder_reopen_file() : file < 0 ? file : map_error();
    if (other >= 0) {
        header->lock_is_short = SYSTEM(flock, other, LOCK_EX | LOCK_NB) != -EWOULDBLOCK;
        SYSTEM(close, other);
    }
    if (mapping)
        SYSTEM(munmap, mapping, page_bytes());
    return other < 0 ? other : 0;
}

static long lock_new_file(uint64_t *id)
{
    static SlotHeader header = {.file = {FILE_MAGIC, FORMAT_VERSION, FILE_SLOT, 0, 0}, .end = FIRST_BLOCK};
    const long file = folder_begin_file(folder_slots());
    if (file < 0)
        return file;
    *id = random_id();
    header.origin = process_description()->origin;
    header.run = process_description()->run;
    header.page_bytes = page_bytes();
    long result = allocate_blocks(file, 0, page_bytes());
    result = result ? result : test_lock(&header);
    result = result ? result : SYSTEM(flock, file, LOCK_EX | LOCK_NB);
    result = result ? result : write_all(file, &header, sizeof header, 0);
    result = folder_finish_file(folder_slots(), *id, result);
    if (result)
        SYSTEM(close, file);
    return result ? result : file;
}

long claim_slot(void)
{
    /* If the folder has been emptied since the program started, nobody could read new counts. */
    static struct stat status;
    if (!folder_prepare() || (slot_is_final && slot.id))
        return -ENOENT;
    const long maps = known_unit_count > FIRST_UNIT ? folder_stat(MAPS_FOLDER, known_units[FIRST_UNIT].id, &status) : 0;
    uint64_t id = 0;
    long file = maps ? maps : lock_free_file(&id);
    file = file < 0 && !maps ? lock_new_file(&id) : file;
    if (file < 0)
        return file;
    SlotHeader *header = map_shared(NULL, PAGE_BYTES, file, 0);
    if (!header) {
        SYSTEM(close, file);
        return map_error();
    }
    mappings_note(header, PAGE_BYTES, 0);
    header->program = program_identity();
    header->is_shared = false;
    set_file_size(file, whole_pages(header->end));
    const long result = windows_open(id, header, header->end);
    if (!result)
        return file;
    header->losses |= LOSS_NO_ROOM;
    mappings_unmap(header, PAGE_BYTES);
    SYSTEM(close, file);
    return result;
}
