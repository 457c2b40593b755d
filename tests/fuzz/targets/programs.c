/* The sections of an object that footpath has built, and what it keeps there for `solve`. LLVM reads the bitcode
 * itself. */
#include "../harness.h"
#include "format/container.h"
#include "format/program/bitcode_file.h"
#include "format/program/program.h"

#define OBJECT FORMAT_1 "modes/sample.o"

void make_seeds(void)
{
    add_seed_file(OBJECT);
    g_autoptr(GBytes) object = contents_of(OBJECT);
    g_autoptr(GString) library = g_string_new("!<arch>\n");
    g_string_append_printf(library, "%-16s%-32s%-10zu`\n", "sample.o/", "0", g_bytes_get_size(object));
    g_string_append_len(library, g_bytes_get_data(object, NULL), (gssize)g_bytes_get_size(object));
    add_seed(library->str, library->len);

    g_autoptr(GPtrArray) files = program_read_bitcode(OBJECT, NULL);
    g_autoptr(GVariant) innards = container_unpack(files->pdata[0], FILE_BITCODE, "ay", NULL);
    add_seed(g_variant_get_data(innards), g_variant_get_size(innards));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = scratch_write("program", data, size);
    ask("complexity %", path);
    g_autoptr(GPtrArray) files G_GNUC_UNUSED = program_read_bitcode(path, NULL);
    g_autoptr(GBytes) packed = container_pack(FILE_BITCODE, variant_of_records("y", data, size, 1));
    g_autoptr(Bitcode) bitcode G_GNUC_UNUSED = bitcode_file_decode(packed, NULL);
    return 0;
}
