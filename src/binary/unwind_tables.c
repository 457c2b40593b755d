#include "binary/unwind_tables.h"

#include <dwarf.h>

enum { FORMAT_MASK = 0x0f, BASE_MASK = 0x70, LEB_MORE = 0x80, LEB_BITS = 7 };

/* Past its end, it reads zeros. */
typedef struct {
    const uint8_t *next;
    size_t left;
    uint64_t address;
} Cursor;

static uint64_t take_bytes(Cursor *cursor, size_t count)
{
    uint64_t value = 0;
    count = MIN(count, cursor->left);
    if (count) {
        memcpy(&value, cursor->next, count);
        *cursor = (Cursor){cursor->next + count, cursor->left - count, cursor->address + count};
    }
    return value;
}

static uint64_t take_leb(Cursor *cursor)
{
    uint64_t value = 0, byte = LEB_MORE;
    for (unsigned shift = 0; byte & LEB_MORE && shift < 64; shift += LEB_BITS) {
        byte = take_bytes(cursor, 1);
        value |= (byte & ~(uint64_t)LEB_MORE) << shift;
    }
    return value;
}

static uint64_t take_encoded(Cursor *cursor, uint64_t encoding)
{
    const uint64_t base = (encoding & BASE_MASK) == DW_EH_PE_pcrel ? cursor->address : 0;
    const uint64_t format = encoding & FORMAT_MASK;
    const uint64_t value = encoding == DW_EH_PE_omit    ? 0
                           : format == DW_EH_PE_uleb128 ? take_leb(cursor)
                           : format == DW_EH_PE_udata4  ? take_bytes(cursor, sizeof(uint32_t))
                           : format == DW_EH_PE_sdata4  ? (uint64_t)(int32_t)take_bytes(cursor, sizeof(uint32_t))
                                                        : take_bytes(cursor, sizeof(uint64_t));
    return value ? base + value : 0;
}

typedef struct {
    uint64_t addresses, handlers;
} Encodings;

static Encodings encodings_of(const Dwarf_CIE *cie)
{
    Encodings encodings = {DW_EH_PE_absptr, DW_EH_PE_omit};
    Cursor cursor = {cie->augmentation_data, cie->augmentation_data ? cie->augmentation_data_size : 0, 0};
    for (const char *letter = cie->augmentation; *letter; letter++) {
        if (*letter == 'R')
            encodings.addresses = take_bytes(&cursor, 1);
        else if (*letter == 'L')
            encodings.handlers = take_bytes(&cursor, 1);
        else if (*letter == 'P')
            take_encoded(&cursor, take_bytes(&cursor, 1));
    }
    return encodings;
}

/* The call-site table of the Itanium C++ ABI. */
static void read_handlers(const Image *image, uint64_t address, uint64_t function, GArray *landing_pads)
{
    Cursor cursor = {.address = address};
    cursor.next = image_bytes(image, address, &cursor.left);
    const uint64_t base = take_encoded(&cursor, take_bytes(&cursor, 1));
    if (take_bytes(&cursor, 1) != DW_EH_PE_omit)
        take_leb(&cursor);
    const uint64_t encoding = take_bytes(&cursor, 1), size = take_leb(&cursor);
    for (cursor.left = MIN(cursor.left, size); cursor.left; take_leb(&cursor)) {
        take_encoded(&cursor, encoding);
        take_encoded(&cursor, encoding);
        const uint64_t pad = take_encoded(&cursor, encoding);
        if (pad)
            g_array_append_vals(landing_pads, &(uint64_t){(base ? base : function) + pad}, 1);
    }
}

void unwind_tables_read(const Image *image, GArray *spans, GArray *landing_pads)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(image_section(image, ".eh_frame", &header), NULL);
    const unsigned char *identity = (const unsigned char *)elf_getident(image->elf, NULL);
    Dwarf_CFI_Entry entry, cie;
    Dwarf_Off next = 0, unused = 0;
    for (Dwarf_Off at = 0; data && data->d_buf && !dwarf_next_cfi(identity, data, true, at, &next, &entry); at = next) {
        if (dwarf_cfi_cie_p(&entry) || dwarf_next_cfi(identity, data, true, entry.fde.CIE_pointer, &unused, &cie) ||
            !dwarf_cfi_cie_p(&cie))
            continue;
        const Encodings encodings = encodings_of(&cie.cie);
        Cursor cursor = {entry.fde.start, (size_t)(entry.fde.end - entry.fde.start),
                         header.sh_addr + (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf)};
        Span span = {take_encoded(&cursor, encodings.addresses), 0};
        span.size = take_encoded(&cursor, encodings.addresses & FORMAT_MASK);
        g_array_append_val(spans, span);
        take_leb(&cursor);
        const uint64_t handlers = take_encoded(&cursor, encodings.handlers);
        if (handlers)
            read_handlers(image, handlers, span.start, landing_pads);
    }
}
