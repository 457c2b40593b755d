#include "faults/section.h"

#include "abi/faults.h"
#include "system.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>

typedef struct {
    const char *bytes;
    uint64_t size;
} ElfFile;

static const void *part_of(ElfFile elf, uint64_t offset, uint64_t bytes)
{
    return offset <= elf.size && bytes <= elf.size - offset ? elf.bytes + offset : NULL;
}

static const Elf64_Shdr *find_section(ElfFile elf, const char *name, size_t name_bytes)
{
    const Elf64_Ehdr *header = part_of(elf, 0, sizeof *header);
    const Elf64_Shdr *sections = header ? part_of(elf, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
    for (size_t i = 0; sections && header->e_shstrndx < header->e_shnum && i < header->e_shnum; i++) {
        const char *own = part_of(elf, sections[header->e_shstrndx].sh_offset + sections[i].sh_name, name_bytes);
        size_t same = 0;
        while (own && same < name_bytes && own[same] == name[same])
            same++;
        if (same == name_bytes)
            return &sections[i];
    }
    return NULL;
}

static FaultTable table_in(ElfFile elf, const ProbeUnit *units)
{
    const Elf64_Shdr *own = find_section(elf, PROBE_UNIT_SECTION, sizeof PROBE_UNIT_SECTION);
    const Elf64_Shdr *table = find_section(elf, PROBE_FAULT_SECTION, sizeof PROBE_FAULT_SECTION);
    const ProbeUnit *stored = own ? part_of(elf, own->sh_offset, sizeof *stored) : NULL;
    /* The file may have been replaced since it was loaded. */
    if (!table || !stored || stored->id != units->id || own->sh_size != (size_t)(units->end - units) * sizeof *units)
        return (FaultTable){NULL, NULL};
    const uint8_t *start = (const uint8_t *)units - own->sh_addr + table->sh_addr;
    return (FaultTable){start, start + table->sh_size};
}

FaultTable fault_table_in(const char *path, const ProbeUnit *units)
{
    static struct stat status;
    FaultTable table = {NULL, NULL};
    const long file = SYSTEM(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return table;
    const long elf =
        SYSTEM(fstat, file, &status) ? -1 : SYSTEM(mmap, NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    SYSTEM(close, file);
    if (elf >= 0) {
        table = table_in((ElfFile){(const char *)elf, (uint64_t)status.st_size}, units);
        SYSTEM(munmap, elf, status.st_size);
    }
    return table;
}
