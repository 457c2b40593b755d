#include "sections.h"

#include "abi/code.h"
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

static SectionBytes copy_of(ElfFile elf, const Elf64_Shdr *section)
{
    const void *stored = section ? part_of(elf, section->sh_offset, section->sh_size) : NULL;
    uint8_t *copy = stored ? map_private(NULL, section->sh_size) : NULL;
    if (!copy)
        return (SectionBytes){NULL, NULL};
    copy_bytes(copy, stored, section->sh_size);
    return (SectionBytes){copy, copy + section->sh_size};
}

static void read_tables(ElfFile elf, const ProbeUnit *units, bool wants_code, ModuleTables *tables)
{
    const Elf64_Shdr *own = find_section(elf, PROBE_UNIT_SECTION, sizeof PROBE_UNIT_SECTION);
    const Elf64_Shdr *faults = find_section(elf, PROBE_FAULT_SECTION, sizeof PROBE_FAULT_SECTION);
    const ProbeUnit *stored = own ? part_of(elf, own->sh_offset, sizeof *stored) : NULL;
    /* The file may have been replaced since it was loaded. */
    if (!stored || stored->id != units->id || own->sh_size != (size_t)(units->end - units) * sizeof *units)
        return;
    tables->bias = (uintptr_t)units - own->sh_addr;
    const uint8_t *start = faults ? (const uint8_t *)(tables->bias + faults->sh_addr) : NULL;
    tables->faults = (SectionBytes){start, faults ? start + faults->sh_size : NULL};
    if (wants_code)
        tables->code = copy_of(elf, find_section(elf, PROBE_CODE_SECTION, sizeof PROBE_CODE_SECTION));
}

ModuleTables module_tables_in(const char *path, const ProbeUnit *units, bool wants_code)
{
    static struct stat status;
    ModuleTables tables;
    zero_bytes(&tables, sizeof tables);
    const long file = SYSTEM(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return tables;
    const long elf =
        SYSTEM(fstat, file, &status) ? -1 : SYSTEM(mmap, NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    SYSTEM(close, file);
    if (elf >= 0) {
        read_tables((ElfFile){(const char *)elf, (uint64_t)status.st_size}, units, wants_code, &tables);
        SYSTEM(munmap, elf, status.st_size);
    }
    return tables;
}
