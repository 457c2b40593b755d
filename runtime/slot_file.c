#include "slot_file.h"

#include "folder.h"
#include "modules.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { LEAST_TRIMMED_BYTES = 3 * PAGE_BYTES };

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
    file->has_holes = status.st_blocks * S_BLKSIZE < status.st_size;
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
        give_up(file, map_error());
        file->out_of_memory |= !map_private(file->pending.address, file->pending.bytes);
    }
    file->pending.bytes = 0;
}

static bool is_known(uint64_t unit)
{
    for (uint32_t i = FIRST_UNIT; i < known_unit_count; i++)
        if (known_units[i].id == unit)
            return true;
    return false;
}

/* The first page from `offset` on that holds a count, or that cannot be read; or `end`. */
static uint64_t next_counted_page(long descriptor, uint64_t offset, uint64_t end)
{
    static uint64_t page[PAGE_BYTES / sizeof(uint64_t)];
    for (; offset < end; offset += PAGE_BYTES) {
        const long data = SYSTEM(lseek, descriptor, offset, SEEK_DATA);
        if (data == -ENXIO || (data >= 0 && (uint64_t)data >= end))
            return end;
        offset = data < 0 ? offset : (uint64_t)data / PAGE_BYTES * PAGE_BYTES;
        if (SYSTEM(pread64, descriptor, page, sizeof page, offset) != sizeof page)
            return offset;
        for (size_t i = 0; i < sizeof page / sizeof *page; i++)
            if (page[i])
                return offset;
    }
    return end;
}

void slot_file_trim(SlotFile *file)
{
    for (const Extent *extent = file->extents; extent < file->extents + file->count; extent++) {
        if (extent->kind != EXTENT_COUNTERS || extent->bytes < LEAST_TRIMMED_BYTES || is_known(extent->key))
            continue;
        for (uint64_t offset = extent->offset, end = offset + extent->bytes; offset < end;) {
            const uint64_t counted = next_counted_page(file->descriptor, offset, end);
            if (counted > offset && SYSTEM(fallocate, file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                                           offset, counted - offset))
                return;
            offset = counted + PAGE_BYTES;
        }
    }
}

/* It may have been trimmed, or copied with holes. */
static const Extent *with_blocks(SlotFile *file, const Extent *extent)
{
    const long result =
        file->has_holes ? SYSTEM(fallocate, file->descriptor, FALLOC_FL_KEEP_SIZE, extent->offset, extent->bytes) : 0;
    if (!result || result == -EOPNOTSUPP)
        return extent;
    give_up(file, result);
    return NULL;
}

void slot_file_map(SlotFile *file, ExtentKind kind, uint64_t key, void *address, uint64_t bytes)
{
    if (!bytes)
        return;
    const Extent *extent = find_extent(file, kind, key);
    if (extent)
        extent = with_blocks(file, extent);
    else if (file->descriptor >= 0)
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
