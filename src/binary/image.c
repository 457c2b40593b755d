#include "binary/image.h"

#include "binary/instruction_set.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                         .section_address = dwfl_offline_section_address};

static void read_segments(Image *image)
{
    size_t count = 0, file_size = 0;
    elf_rawfile(image->elf, &file_size);
    GElf_Phdr header;
    for (size_t i = 0; !elf_getphdrnum(image->elf, &count) && i < count && gelf_getphdr(image->elf, (int)i, &header);
         i++)
        if (header.p_type == PT_LOAD && header.p_offset <= file_size && header.p_filesz <= file_size - header.p_offset)
            g_array_append_val(image->segments, header);
}

static void read_relocations(Image *image)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(image_section(image, ".rela.dyn", &header), NULL);
    GElf_Rela entry;
    for (int i = 0; data && gelf_getrela(data, i, &entry); i++)
        if (GELF_R_TYPE(entry.r_info) == instruction_set.relative_relocation && entry.r_offset)
            *pair_table_at(&image->relocations, entry.r_offset, 0) = (uint64_t)entry.r_addend;
}

Image *image_open(const char *path, GError **error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        fail(error, "%s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(Image) image = g_new0(Image, 1);
    image->segments = g_array_new(false, false, sizeof(GElf_Phdr));
    image->session = dwfl_begin(&callbacks);
    image->module = dwfl_report_elf(image->session, path, path, descriptor, 0, true);
    dwfl_report_end(image->session, NULL, NULL);
    if (!image->module)
        close(descriptor);
    GElf_Addr bias = 0;
    GElf_Ehdr header;
    image->elf = image->module ? dwfl_module_getelf(image->module, &bias) : NULL;
    if (!gelf_getehdr(image->elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
        fail(error, "it is not an executable or a shared library, or it is damaged");
        return NULL;
    }
    if (header.e_machine != instruction_set.elf_machine || header.e_ident[EI_CLASS] != ELFCLASS64) {
        fail(error, "its code is not for %s", instruction_set.title);
        return NULL;
    }
    read_segments(image);
    read_relocations(image);
    return g_steal_pointer(&image);
}

void image_free(Image *image)
{
    dwfl_end(image->session);
    g_array_unref(image->segments);
    pair_table_clear(&image->relocations);
    g_free(image);
}

char *hexadecimal_of(const uint8_t *bytes, size_t count)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_string_free(text, false);
}

char *image_build_id(const Image *image)
{
    const unsigned char *bytes = NULL;
    GElf_Addr address = 0;
    const int count = dwfl_module_build_id(image->module, &bytes, &address);
    return hexadecimal_of(bytes, (size_t)MAX(count, 0));
}

const uint8_t *image_bytes(const Image *image, uint64_t address, size_t *size)
{
    *size = 0;
    for (guint i = 0; i < image->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
        const uint64_t within = address - segment->p_vaddr;
        if (within < segment->p_filesz) {
            *size = segment->p_filesz - within;
            return (const uint8_t *)elf_rawfile(image->elf, NULL) + segment->p_offset + within;
        }
    }
    return NULL;
}

/* Packed relocations keep their addend in the word itself. */
uint64_t image_pointer(Image *image, uint64_t address)
{
    size_t size = 0;
    const uint8_t *bytes = image_bytes(image, address, &size);
    uint64_t pointer = 0;
    if (!address || size < sizeof pointer)
        return 0;
    memcpy(&pointer, bytes, sizeof pointer);
    return pointer ? pointer : *pair_table_at(&image->relocations, address, 0);
}

Elf_Scn *image_section(const Image *image, const char *name, GElf_Shdr *header)
{
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
        if (gelf_getshdr(section, header) && !g_strcmp0(elf_strptr(image->elf, names, header->sh_name), name))
            return section;
    return NULL;
}

uint64_t image_symbol(const Image *image, const char *wanted, uint64_t otherwise)
{
    for (int i = 1, count = dwfl_module_getsymtab(image->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(image->module, i, &symbol, &address, NULL, NULL, NULL);
        if (name && symbol.st_shndx != SHN_UNDEF && g_str_equal(name, wanted))
            return address;
    }
    return otherwise;
}
