#include "format/container.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = 3 };
static const size_t most_unpacked_bytes = (size_t)2 << 30;

GBytes *file_read(const char *path, GError **error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        fail(error, "%s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(descriptor, false, NULL);
    close(descriptor);
    if (!mapped)
        fail(error, g_file_test(path, G_FILE_TEST_IS_DIR) ? "it is a folder, and not a file" : "not a regular file");
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

bool file_check_header(GBytes *file, FileKind kind, size_t needed, GError **error)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(file, &size);
    if (!size)
        return fail(error, "the file is empty");
    FileHeader header = {.magic = FILE_MAGIC, .version = FORMAT_VERSION, .kind = kind};
    memcpy(&header, data, MIN(size, sizeof header));
    if (header.magic != FILE_MAGIC)
        return fail(error, "not footpath data, or its start is corrupt");
    if (header.version > FORMAT_VERSION)
        return fail(error, "written in format %u by a newer footpath; this one reads format %d", header.version,
                    FORMAT_VERSION);
    if (size < MAX(needed, sizeof header))
        return fail(error, "truncated to %zu bytes", size);
    if (!header.version || header.kind != kind)
        return fail(error, "corrupt, or not the kind of footpath file that belongs here");
    return true;
}

uint32_t file_version(GBytes *file)
{
    FileHeader header;
    memcpy(&header, g_bytes_get_data(file, NULL), sizeof header);
    return header.version;
}

GBytes *file_body(GBytes *file, FileKind kind, GError **error)
{
    if (!file_check_header(file, kind, 0, error))
        return NULL;
    FileHeader header;
    const uint8_t *data = g_bytes_get_data(file, NULL);
    memcpy(&header, data, sizeof header);
    const size_t bytes = g_bytes_get_size(file) - sizeof header;
    if (bytes < header.body_bytes)
        fail(error, "truncated: %" PRIu64 " bytes are missing", header.body_bytes - bytes);
    else if (bytes > header.body_bytes || file_check(FILE_CHECK_SEED, data + sizeof header, bytes) != header.body_check)
        fail(error, "corrupt: its checksum does not match");
    else
        return g_bytes_new_from_bytes(file, sizeof header, bytes);
    return NULL;
}

GBytes *container_pack(FileKind kind, GVariant *value)
{
    g_autoptr(GVariant) owned = g_variant_ref_sink(value);
    const size_t size = g_variant_get_size(owned), bound = ZSTD_compressBound(size);
    FileHeader *header = g_malloc(sizeof *header + bound);
    const size_t bytes = ZSTD_compress(header + 1, bound, g_variant_get_data(owned), size, COMPRESSION_LEVEL);
    g_assert(!ZSTD_isError(bytes));
    *header = (FileHeader){FILE_MAGIC, FORMAT_VERSION, kind, bytes, file_check(FILE_CHECK_SEED, header + 1, bytes)};
    return g_bytes_new_take(g_realloc(header, sizeof *header + bytes), sizeof *header + bytes);
}

GVariant *container_unpack(GBytes *file, FileKind kind, const char *type, GError **error)
{
    g_autoptr(GBytes) body = file_body(file, kind, error);
    if (!body)
        return NULL;
    size_t bytes = 0;
    const void *packed = g_bytes_get_data(body, &bytes);
    const unsigned long long size = ZSTD_getFrameContentSize(packed, bytes);
    if (size > most_unpacked_bytes) {
        fail(error, "corrupt, or past the limit of 2 GiB when unpacked");
        return NULL;
    }
    g_autofree void *data = g_malloc(size);
    if (ZSTD_decompress(data, size, packed, bytes) != size) {
        fail(error, "corrupt: it cannot be unpacked");
        return NULL;
    }
    g_autoptr(GBytes) unpacked = g_bytes_new_take(g_steal_pointer(&data), size);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), unpacked, false));
}

static bool write_and_close(int descriptor, GBytes *contents)
{
    FILE *stream = fdopen(descriptor, "w");
    if (!stream)
        return false;
    const size_t size = g_bytes_get_size(contents);
    const bool written = !size || fwrite(g_bytes_get_data(contents, NULL), size, 1, stream) == 1;
    return !fclose(stream) && written;
}

bool file_write(const char *path, GBytes *contents, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_build_filename(folder, ".footpath-XXXXXX", NULL);
    struct stat status;
    /* A pipe or device such as /dev/stdout, or a link to one, must be written to and not replaced. */
    const bool in_place = !lstat(path, &status) && !S_ISREG(status.st_mode) &&
                          (stat(path, &status) || !S_ISREG(status.st_mode) || g_str_has_prefix(path, "/dev/"));
    const int descriptor = in_place ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)
                                    : g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor >= 0 && write_and_close(descriptor, contents) && (in_place || !rename(draft, path)))
        return true;
    fail(error, "cannot write %s: %s", path, g_strerror(errno));
    if (descriptor >= 0 && !in_place)
        unlink(draft);
    return false;
}

GVariant *variant_of_records(const char *element, const void *records, size_t count, size_t size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE(element), records, count, size);
}

char *id_path(const char *folder, const char *subfolder, uint64_t id)
{
    return g_strdup_printf("%s/%s/%0*" PRIx64, folder, subfolder, ID_DIGITS, id);
}

void append_records(GArray *array, GVariant *parent, gsize index)
{
    g_autoptr(GVariant) child = g_variant_get_child_value(parent, index);
    gsize count = 0;
    const void *records = g_variant_get_fixed_array(child, &count, g_array_get_element_size(array));
    g_array_append_vals(array, records, (guint)count);
}

NamedRecords named_records(GVariant *dictionary, const char *name, const char *element, size_t size)
{
    g_autofree char *type = g_strconcat("a", element, NULL);
    NamedRecords records = {g_variant_lookup_value(dictionary, name, G_VARIANT_TYPE(type)), NULL, 0};
    records.all = records.value ? g_variant_get_fixed_array(records.value, &records.count, size) : NULL;
    return records;
}

void named_records_clear(NamedRecords *records)
{
    g_clear_pointer(&records->value, g_variant_unref);
}
