/* The header that every file has, and the compressed GVariant that maps and archives hold. */
#pragma once

#include "abi/files.h"
#include "base/error.h"

/* Errors here give the cause alone. Whoever knows the file's name adds it. */

/* Maps a whole file. */
GBytes *file_read(const char *path, GError **error);

/* Checks the magic, version and kind, and that at least `needed` bytes are there. */
bool file_check_header(GBytes *file, FileKind kind, size_t needed, GError **error);

/* Of a file whose header has been checked. */
uint32_t file_version(GBytes *file);

/* Also checks the size and checksum, and returns what follows the header. */
GBytes *file_body(GBytes *file, FileKind kind, GError **error);

/* Takes a floating `value`. */
GBytes *container_pack(FileKind kind, GVariant *value);
GVariant *container_unpack(GBytes *file, FileKind kind, const char *type, GError **error);

/* Replaces `path` in one step, so that a failure leaves the old file. Its errors name the file. */
bool file_write(const char *path, GBytes *contents, GError **error);

/* An array of fixed-size records, as a floating value of type "a<element>". */
GVariant *variant_of_records(const char *element, const void *records, size_t count, size_t size);

/* The inverse, for the array that is child `index` of `parent`. */
void append_records(GArray *array, GVariant *parent, gsize index);

/* The same for an array that a dictionary may have. */
typedef struct {
    GVariant *value; /* Null if it has none, and then there are no records. */
    const void *all;
    gsize count;
} NamedRecords;

NamedRecords named_records(GVariant *dictionary, const char *name, const char *element, size_t size);
void named_records_clear(NamedRecords *records);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NamedRecords, named_records_clear)

/* "folder/subfolder/id". */
char *id_path(const char *folder, const char *subfolder, uint64_t id);
