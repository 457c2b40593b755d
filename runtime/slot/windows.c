#include "slot/windows.h"

#include "folder.h"
#include "mappings.h"
#include "memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* An address in a window has the alignment of its offset, up to a chunk's. */
#define WINDOW_ALIGNMENT chunk_span()

enum { LEAST_ROOM = 256 << 10, MOST_POPULATED = 32 << 10 };

typedef struct SlotWindow {
    struct SlotWindow *earlier;
    uint64_t offset, end;
    uint8_t *address;
} SlotWindow;

static SlotHeader no_header;
Slot slot = {0, &no_header};
bool slot_is_final;

static SlotWindow *newest;
static uint64_t file_end, end_at_fork;

static uint64_t round_up(uint64_t offset, uint64_t unit)
{
    return (offset + unit - 1) / unit * unit;
}

size_t chunk_span(void)
{
    return whole_pages(CHUNK_OF_FRAMES_BYTES);
}

static long open_file(void)
{
    return slot_is_final ? -EPERM : folder_open(folder_slots(), slot.id, O_RDWR);
}

void *windows_find(uint64_t offset, uint64_t bytes)
{
    for (const SlotWindow *window = newest; window; window = window->earlier)
        if (offset >= window->offset && offset <= window->end && bytes <= window->end - offset)
            return window->address + (offset - window->offset);
    return NULL;
}

/* It never shrinks the file, which other tenants may be lengthening too. */
long windows_lengthen_file(uint64_t end)
{
    static struct stat status;
    end = round_up(end, WINDOW_ALIGNMENT);
    const long file = end > file_end ? open_file() : -EEXIST;
    if (file < 0)
        return file == -EEXIST ? 0 : file;
    long result = SYSTEM(fstat, file, &status);
    if (!result && (uint64_t)status.st_size < end)
        result = slot.header->is_shared ? allocate_blocks(file, end - 1, 1) : set_file_size(file, end);
    SYSTEM(close, file);
    file_end = result ? file_end : end;
    return result;
}

/* mremap copies a shared mapping, to any length and with no descriptor, if it is told that the old size is 0. */
static long map_without_file(uint64_t offset, uint64_t bytes, uint8_t *address)
{
    const uint64_t known = !newest || !newest->end ? 0 : offset < newest->end ? offset : newest->end - page_bytes();
    const void *source = windows_find(known, PAGE_BYTES);
    const uint64_t before = offset - known;
    const long copy = source ? SYSTEM(mremap, source, 0, before + bytes, MREMAP_MAYMOVE) : -ENOENT;
    if (copy < 0)
        return copy;
    const long moved = SYSTEM(mremap, (uint64_t)copy + before, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, address);
    if (moved < 0 || before)
        SYSTEM(munmap, copy, moved < 0 ? before + bytes : before);
    return moved < 0 ? moved : 0;
}

static long map_over(uint64_t offset, uint64_t bytes, uint8_t *address)
{
    const long file = open_file();
    if (file < 0)
        return map_without_file(offset, bytes, address) ? file : 0;
    const long result = map_shared(address, bytes, file, offset) ? 0 : map_error();
    SYSTEM(close, file);
    return result;
}

static long add_window(uint64_t offset, uint64_t end)
{
    offset = offset / WINDOW_ALIGNMENT * WINDOW_ALIGNMENT;
    end = round_up(end, WINDOW_ALIGNMENT);
    long result = windows_lengthen_file(end);
    uint8_t *address = result ? NULL : reserve_aligned(end - offset, WINDOW_ALIGNMENT);
    if (!address)
        return result ? result : map_error();
    SlotWindow *window = MEMORY_NEW(SlotWindow);
    result = window ? map_over(offset, end - offset, address) : -ENOMEM;
    if (result) {
        SYSTEM(munmap, address, end - offset);
        return result;
    }
    mappings_note(address, end - offset, 0);
    *window = (SlotWindow){newest, offset, end, address};
    newest = window;
    return 0;
}

/* Nothing points at what lies past the last block. */
static void unmap_from(SlotWindow *window, uint64_t offset)
{
    offset = round_up(offset > window->offset ? offset : window->offset, WINDOW_ALIGNMENT);
    if (offset >= window->end)
        return;
    mappings_unmap(window->address + (offset - window->offset), window->end - offset);
    window->end = offset;
}

long windows_cover(uint64_t offset, uint64_t bytes)
{
    if (windows_find(offset, bytes))
        return 0;
    SlotWindow *last = newest;
    const uint64_t end = offset + bytes;
    long result = add_window(offset, end + LEAST_ROOM + offset / 4);
    result = result ? add_window(offset, end) : 0;
    if (!result && last && !slot.header->is_shared)
        unmap_from(last, offset > slot.header->end ? offset : slot.header->end);
    return result;
}

void windows_shorten_file(void)
{
    const long file = open_file();
    if (file < 0)
        return;
    for (SlotWindow *window = newest; window; window = window->earlier)
        unmap_from(window, slot.header->end);
    file_end = round_up(slot.header->end, WINDOW_ALIGNMENT);
    set_file_size(file, file_end);
    SYSTEM(close, file);
}

void windows_before_fork(void)
{
    end_at_fork = slot.header->end;
}

long windows_open(uint64_t id, SlotHeader *header, uint64_t end)
{
    for (SlotWindow *window = newest; window; window = window->earlier)
        unmap_from(window, end_at_fork);
    slot = (Slot){id, header};
    newest = NULL;
    file_end = 0;
    const long result = windows_cover(0, end);
    if (result)
        slot = (Slot){0, &no_header};
    return result;
}

static long populate(uint64_t offset, uint64_t bytes)
{
    const uintptr_t address = (uintptr_t)windows_find(offset, bytes);
    return SYSTEM(madvise, page_of(address), address - page_of(address) + bytes, MADV_POPULATE_WRITE);
}

/* Populating needs no descriptor, but would fill the page cache with the zeros of a large block. */
long windows_allocate(uint64_t offset, uint64_t bytes)
{
    if (bytes <= MOST_POPULATED && !populate(offset, bytes))
        return 0;
    const long file = open_file();
    const long result = file < 0 ? file : SYSTEM(fallocate, file, FALLOC_FL_KEEP_SIZE, offset, bytes);
    if (file >= 0)
        SYSTEM(close, file);
    if (result == -ENOSPC || result == -EDQUOT)
        return result;
    return (result || bytes <= MOST_POPULATED) && populate(offset, bytes) == -EFAULT ? -ENOSPC : 0;
}

long windows_alias(uint64_t offset, uint64_t bytes, void *address)
{
    const void *source = windows_find(offset, bytes);
    for (SlotWindow *window = newest; window; window = window->earlier) {
        const uint64_t before = (uintptr_t)address - (uintptr_t)window->address;
        SlotWindow *rest = before < window->end - window->offset ? MEMORY_NEW(SlotWindow) : NULL;
        if (!rest)
            continue;
        *rest = (SlotWindow){window->earlier, window->offset, window->offset + before, window->address};
        *window = (SlotWindow){rest, rest->end + bytes, window->end, (uint8_t *)address + bytes};
        break;
    }
    if (source == address || SYSTEM(mremap, source, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, address) >= 0)
        return 0;
    return map_over(offset, bytes, address);
}

/* The first page from `offset` on that holds a count, or that cannot be read; or `end`. */
static uint64_t next_counted_page(long file, uint64_t offset, uint64_t end)
{
    static uint64_t page[PAGE_BYTES / sizeof(uint64_t)];
    for (; offset < end; offset += PAGE_BYTES) {
        const long data = SYSTEM(lseek, file, offset, SEEK_DATA);
        if (data == -ENXIO || (data >= 0 && (uint64_t)data >= end))
            return end;
        offset = data < 0 ? offset : (uint64_t)data / PAGE_BYTES * PAGE_BYTES;
        if (SYSTEM(pread64, file, page, sizeof page, offset) != sizeof page)
            return offset;
        for (size_t i = 0; i < sizeof page / sizeof *page; i++)
            if (page[i])
                return offset;
    }
    return end;
}

void windows_trim(long file, uint64_t offset, uint64_t bytes)
{
    const uint64_t end = (offset + bytes) / PAGE_BYTES * PAGE_BYTES;
    for (offset = round_up(offset, PAGE_BYTES); offset < end;) {
        const uint64_t counted = next_counted_page(file, offset, end);
        if (counted > offset &&
            SYSTEM(fallocate, file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, counted - offset))
            return;
        offset = counted + PAGE_BYTES;
    }
}
