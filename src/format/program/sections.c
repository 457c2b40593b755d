#include "format/program/sections.h"

#include <ar.h>
#include <gelf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static bool starts_with(GBytes *file, const char *magic)
{
    return g_bytes_get_size(file) >= strlen(magic) && !memcmp(g_bytes_get_data(file, NULL), magic, strlen(magic));
}

bool is_linkable(GBytes *file)
{
    return starts_with(file, ELFMAG) || starts_with(file, ARMAG);
}

bool is_relocatable(GBytes *file)
{
    Elf64_Ehdr header = {0};
    memcpy(&header, g_bytes_get_data(file, NULL), MIN(sizeof header, g_bytes_get_size(file)));
    return starts_with(file, ARMAG) || header.e_type == ET_REL;
}

bool is_llvm_bitcode(GBytes *file)
{
    return starts_with(file, "BC\xc0\xde");
}

static bool add_sections(Elf *elf, const char *name, GPtrArray *sections)
{
    GElf_Ehdr file;
    size_t names = 0, count = 0;
    /* libelf shows a file that has lost its table of sections as one that has none. */
    if (!gelf_getehdr(elf, &file) || elf_getshdrnum(elf, &count) || (file.e_shoff && !count) ||
        elf_getshdrstrndx(elf, &names))
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            return false;
        /* A separate debug file keeps the header without the bytes. */
        if (header.sh_type == SHT_NOBITS || g_strcmp0(elf_strptr(elf, names, header.sh_name), name))
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (!data)
            return false;
        g_ptr_array_add(sections, g_bytes_new(data->d_buf, data->d_size));
    }
    return true;
}

static bool add_members(Elf *library, const char *name, GPtrArray *sections)
{
    for (Elf_Cmd command = ELF_C_READ_MMAP; command != ELF_C_NULL;) {
        g_autoptr(Elf) member = elf_begin(-1, command, library);
        if (member && elf_kind(member) == ELF_K_ELF && !add_sections(member, name, sections))
            return false;
        command = elf_next(member);
    }
    return true;
}

static const char *why_not_linkable(GBytes *file)
{
    if (is_llvm_bitcode(file))
        return "it is LLVM bitcode, as -flto makes\nName the linked program.";
    if (g_bytes_get_size(file) > 2 && !memcmp(g_bytes_get_data(file, NULL), "#!", 2))
        return "it is a script, and not a program, library or object file\nIf libtool wrote it, the program is in "
               ".libs.";
    return "not a program, library or object file";
}

GPtrArray *sections_named(GBytes *file, const char *name, GError **error)
{
    if (!is_linkable(file)) {
        fail(error, "%s", why_not_linkable(file));
        return NULL;
    }
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_memory((char *)g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    if (elf_kind(elf) == ELF_K_AR ? add_members(elf, name, sections) : add_sections(elf, name, sections))
        return g_steal_pointer(&sections);
    fail(error, "truncated or corrupt: its sections cannot be read");
    return NULL;
}
