#include "mappings.h"

#include "abi/files.h"
#include "memory.h"
#include "system.h"

typedef struct FileMapping {
    struct FileMapping *next;
    _Atomic uintptr_t start;
    _Atomic uintptr_t end; /* Its start, if it is free. */
    uint8_t filler;
} FileMapping;

static FileMapping *_Atomic mappings;

void mappings_note(void *address, size_t bytes, uint8_t filler)
{
    mappings_forget(address, bytes);
    FileMapping *mapping = mappings;
    while (mapping && mapping->end > mapping->start)
        mapping = mapping->next;
    if (!mapping) {
        mapping = MEMORY_NEW(FileMapping);
        if (!mapping)
            return;
        mapping->next = mappings;
        mappings = mapping;
    }
    mapping->end = 0;
    mapping->start = (uintptr_t)address;
    mapping->filler = filler;
    mapping->end = mapping->start + bytes;
}

void mappings_forget(const void *address, size_t bytes)
{
    const uintptr_t start = (uintptr_t)address;
    for (FileMapping *mapping = mappings; mapping; mapping = mapping->next)
        if (mapping->end > start && mapping->end <= start + bytes)
            mapping->end = start > mapping->start ? start : mapping->start;
}

void mappings_unmap(void *address, size_t bytes)
{
    mappings_forget(address, bytes);
    SYSTEM(munmap, address, whole_pages(bytes));
}

/* A file that is cut loses its end, so all from the page on is replaced. Another thread may be doing the same. */
bool mappings_mend(const void *address)
{
    const uintptr_t page = page_of((uintptr_t)address);
    for (const FileMapping *mapping = mappings; mapping; mapping = mapping->next) {
        const uintptr_t end = mapping->end;
        if (page < mapping->start || page >= end)
            continue;
        if (!map_private((void *)page, end - page))
            return false;
        if (mapping->filler)
            fill_bytes((void *)page, mapping->filler, end - page);
        return true;
    }
    return false;
}
