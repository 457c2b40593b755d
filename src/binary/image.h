/* An x86-64 executable or shared library, as it would be in memory if it were loaded at its own addresses. */
#pragma once

#include "base/error.h"
#include "base/pair_table.h"

#include <elfutils/libdwfl.h>

typedef struct {
    Dwfl *session;
    Dwfl_Module *module; /* Finds separate debug files, by build id or link. */
    Elf *elf;
    GArray *segments;      /* Of GElf_Phdr: those that are loaded, and lie within the file. */
    PairTable relocations; /* The words that the loader sets to an address in the image, by their own address. */
} Image;

/* Its errors give the cause, and not the path. */
Image *image_open(const char *path, GError **error);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

/* In hexadecimal, for g_free; empty if it has none. */
char *image_build_id(const Image *image);

/* Sets `size` to how many bytes follow in the same segment. Null, with size 0, if the file holds none there. */
const uint8_t *image_bytes(const Image *image, uint64_t address, size_t *size);

/* The address that the word at `address` holds once it is loaded, or 0. */
uint64_t image_pointer(Image *image, uint64_t address);

/* Or null. */
Elf_Scn *image_section(const Image *image, const char *name, GElf_Shdr *header);

/* The hexadecimal of some bytes, for g_free. */
char *hexadecimal_of(const uint8_t *bytes, size_t count);

/* The address of a symbol that it defines. */
uint64_t image_symbol(const Image *image, const char *wanted, uint64_t otherwise);
