/* The format is that of tools/perf/Documentation/perf.data-file-format.txt in Linux. */
#include "capture/perf/file.h"

#include "base/error.h"
#include "binary/instruction_set.h"
#include "capture/perf/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <zstd.h>

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"

enum { PIPE_HEADER_BYTES = 16, MOST_SECTION_BYTES = 64 << 20, BUILD_ID_FIELD = 24, BUILD_ID_LENGTH_AT = 20 };
enum { FEATURE_BUILD_ID = 2, FEATURE_ARCH = 6, FEATURE_DIRECTORY = 24, HAS_BUILD_ID_LENGTH = 1 << 15 };
enum { TRACE_OF_INTEL_PT = 1 };

/* perf's own records. */
enum {
    RECORD_ATTRIBUTE = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_ROUND = 68,
    RECORD_TRACE_INFO = 70,
    RECORD_TRACE = 71,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_ALIGNED = 83,
};

typedef struct {
    uint64_t offset, size;
} Section;

typedef struct {
    char magic[8];
    uint64_t size, attribute_size;
    Section attributes, data, event_types;
    uint64_t features[4];
} Header;

typedef union {
    PerfRecord record;
    uint8_t bytes[UINT16_MAX + 1];
    uint64_t alignment;
} Buffer;

typedef struct {
    FILE *file;
    PerfStream *stream;
    uint64_t offset; /* Of the next record. */
    char *architecture;
    uint32_t trace;      /* The kind of hardware trace that it holds, or 0. */
    const char *problem; /* Why it could not be read to its end. */
    ZSTD_DStream *unpacker;
    size_t unpacked_size;
    Buffer current, unpacked;
} PerfReader;

static void reader_free(PerfReader *reader)
{
    perf_stream_free(reader->stream);
    ZSTD_freeDStream(reader->unpacker);
    g_free(reader->architecture);
    g_free(reader);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfReader, reader_free)

static void take_build_id(PerfReader *reader, uint16_t flags, Fields fields)
{
    fields_half(&fields);
    const uint8_t *id = fields_skip(&fields, 1, BUILD_ID_FIELD);
    const char *path = fields_text(&fields);
    if (!fields.is_short)
        g_hash_table_insert(
            reader->stream->build_ids, g_strdup(path),
            perf_build_id_text(id, flags & HAS_BUILD_ID_LENGTH ? id[BUILD_ID_LENGTH_AT] : BUILD_ID_FIELD));
}

static void take_feature(PerfReader *reader, uint64_t feature, Fields fields)
{
    if (feature == FEATURE_ARCH && !reader->architecture) {
        fields_half(&fields);
        reader->architecture = g_strdup(fields_text(&fields));
    }
    while (feature == FEATURE_BUILD_ID && fields.left) {
        fields_half(&fields);
        const uint16_t flags = (uint16_t)fields_number(&fields, sizeof flags);
        const size_t size = fields_number(&fields, sizeof(uint16_t)) - sizeof(PerfRecord);
        const uint8_t *body = fields_skip(&fields, size, 1);
        if (!body)
            return;
        take_build_id(reader, flags, (Fields){body, size, false});
    }
}

static void take_attribute(PerfReader *reader, Fields fields)
{
    Fields start = fields;
    fields_half(&start);
    const uint32_t size = fields_half(&start);
    const uint8_t *attribute = fields_skip(&fields, size, 1);
    if (attribute)
        perf_events_add(&reader->stream->events, attribute, size, fields);
}

/* Returns how many bytes follow the record that its size leaves out. */
static uint64_t take_record(PerfReader *reader, const PerfRecord *record)
{
    Fields fields = fields_of(record);
    switch (record->type) {
    case RECORD_TRACING_DATA:
        return fields_half(&fields);
    case RECORD_TRACE:
        return fields_word(&fields);
    case RECORD_TRACE_INFO:
        reader->trace = fields_half(&fields);
        break;
    case RECORD_ATTRIBUTE:
        take_attribute(reader, fields);
        break;
    case RECORD_BUILD_ID:
        take_build_id(reader, record->misc, fields);
        break;
    case RECORD_FEATURE: {
        const uint64_t feature = fields_word(&fields);
        take_feature(reader, feature, fields);
        break;
    }
    case RECORD_ROUND:
        perf_queue_end_round(&reader->stream->queue);
        break;
    default:
        if (record->type < RECORD_ATTRIBUTE)
            perf_stream_add(reader->stream, record);
    }
    return 0;
}

/* All the compressed records are one stream, and a record within it may straddle two. */
static bool unpack(PerfReader *reader, const PerfRecord *packed)
{
    Fields fields = fields_of(packed);
    const size_t size = packed->type == RECORD_COMPRESSED_ALIGNED ? fields_word(&fields) : fields.left;
    ZSTD_inBuffer input = {fields.next, MIN(size, fields.left), 0};
    const PerfRecord *record = &reader->unpacked.record;
    for (;;) {
        const bool has_header = reader->unpacked_size >= sizeof *record;
        if (has_header && record->size < sizeof *record)
            return false;
        if (has_header && reader->unpacked_size == record->size) {
            take_record(reader, record);
            reader->unpacked_size = 0;
            continue;
        }
        ZSTD_outBuffer output = {reader->unpacked.bytes, has_header ? record->size : sizeof *record,
                                 reader->unpacked_size};
        if (ZSTD_isError(ZSTD_decompressStream(reader->unpacker, &output, &input)))
            return false;
        reader->unpacked_size = output.pos;
        if (output.pos < output.size && input.pos == input.size)
            return true;
    }
}

static bool read_bytes(PerfReader *reader, void *bytes, size_t size)
{
    return fread(bytes, 1, size, reader->file) == size;
}

/* Returns what is wrong with it, or null. */
static const char *read_record(PerfReader *reader)
{
    PerfRecord *record = &reader->current.record;
    if (!read_bytes(reader, record, sizeof *record))
        return "is cut short";
    if (record->size < sizeof *record)
        return "is damaged";
    if (!read_bytes(reader, record + 1, record->size - sizeof *record))
        return "is cut short";
    if ((record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED_ALIGNED) && !unpack(reader, record))
        return "is damaged";
    const uint64_t payload = take_record(reader, record), size = record->size + payload;
    for (uint64_t left = payload; left; left -= MIN(left, sizeof reader->current))
        if (!read_bytes(reader, &reader->current, MIN(left, sizeof reader->current)))
            return "is cut short";
    reader->offset += size;
    return NULL;
}

/* With no `end`, they go on as far as the file does. */
static void read_records(PerfReader *reader, uint64_t end)
{
    const char *problem = NULL;
    while (!problem && (end ? reader->offset < end : ungetc(getc(reader->file), reader->file) != EOF))
        problem = read_record(reader);
    reader->problem = problem ? problem : reader->problem;
}

/* For g_free. Null, with nothing in `fields`, unless the file holds all of it. */
static void *read_section(PerfReader *reader, Section section, Fields *fields)
{
    g_autofree void *bytes = section.size <= MOST_SECTION_BYTES ? g_malloc(section.size + 1) : NULL;
    const bool is_whole =
        bytes && !fseeko(reader->file, (off_t)section.offset, SEEK_SET) && read_bytes(reader, bytes, section.size);
    *fields = (Fields){bytes, is_whole ? section.size : 0, !is_whole};
    return is_whole ? g_steal_pointer(&bytes) : NULL;
}

static bool read_attributes(PerfReader *reader, const Header *header)
{
    Fields all;
    g_autofree void *bytes = read_section(reader, header->attributes, &all);
    uint64_t id_bytes = 0;
    while (header->attribute_size > sizeof(Section) && all.left) {
        const uint8_t *attribute = fields_skip(&all, header->attribute_size - sizeof(Section), 1);
        const uint64_t offset = fields_word(&all), size = fields_word(&all);
        id_bytes += MIN(size, MOST_SECTION_BYTES);
        if (all.is_short || id_bytes >= MOST_SECTION_BYTES)
            return false;
        Fields ids;
        g_autofree void *id_section = read_section(reader, (Section){offset, size}, &ids);
        perf_events_add(&reader->stream->events, attribute, header->attribute_size - sizeof(Section), ids);
    }
    return reader->stream->events.all->len;
}

/* The table of their sections follows the data. */
static void read_feature(PerfReader *reader, const Header *header, unsigned feature)
{
    if (!(header->features[0] >> feature & 1))
        return;
    const uint64_t index = (uint64_t)__builtin_popcountll(header->features[0] & ((UINT64_C(1) << feature) - 1));
    Section section;
    Fields fields;
    const off_t entry = (off_t)(header->data.offset + header->data.size + index * sizeof section);
    g_autofree void *bytes = !fseeko(reader->file, entry, SEEK_SET) && read_bytes(reader, &section, sizeof section)
                                 ? read_section(reader, section, &fields)
                                 : NULL;
    if (bytes)
        take_feature(reader, feature, fields);
    else
        reader->problem = "is cut short";
}

static bool read_whole_file(PerfReader *reader, const Header *header, const char *name, GError **error)
{
    if (ftello(reader->file) < 0)
        return fail(error, "%s was written as a file, and cannot be read from a pipe\nGive its path.", name);
    if (header->features[0] >> FEATURE_DIRECTORY & 1)
        return fail(error, "%s is a part of what perf record --threads wrote\nRecord without that option.", name);
    if (!read_attributes(reader, header))
        return fail(error, "%s is cut short or damaged: its events cannot be read", name);
    if (header->data.size) {
        read_feature(reader, header, FEATURE_BUILD_ID);
        read_feature(reader, header, FEATURE_ARCH);
    } else {
        reader->problem = "was never finished by perf, and ends";
    }
    reader->offset = header->data.offset;
    if (fseeko(reader->file, (off_t)header->data.offset, SEEK_SET))
        reader->problem = "is damaged";
    else
        read_records(reader, header->data.size ? header->data.offset + header->data.size : 0);
    return true;
}

static bool read_all(PerfReader *reader, const char *name, GError **error)
{
    Header header = {0};
    const bool has_start = read_bytes(reader, &header, PIPE_HEADER_BYTES);
    if (ferror(reader->file))
        return fail(error, "cannot read %s: %s", name, g_strerror(errno));
    if (!memcmp(header.magic, SWAPPED_MAGIC, sizeof header.magic))
        return fail(error, "%s was recorded on a big-endian architecture, and only %s is supported", name,
                    instruction_set.title);
    if (memcmp(header.magic, MAGIC, sizeof header.magic) != 0)
        return fail(error, "%s is not a perf recording\nMake one with: perf record -b -- COMMAND", name);
    if (has_start && header.size == PIPE_HEADER_BYTES) {
        reader->offset = PIPE_HEADER_BYTES;
        read_records(reader, 0);
        return true;
    }
    if (!read_bytes(reader, &header.attribute_size, sizeof header - PIPE_HEADER_BYTES))
        return fail(error, "%s is cut short within its header", name);
    return read_whole_file(reader, &header, name, error);
}

static bool explain_no_branches(const PerfReader *reader, const char *name, GError **error)
{
    const RecordTotals *totals = reader->stream->totals;
    if (reader->trace)
        return fail(error,
                    "%s holds %s, and no branch stacks\n"
                    "Make stacks from it with: perf inject --itrace=i1000il32 --strip -i %s -o stacks.data",
                    name, reader->trace == TRACE_OF_INTEL_PT ? "an Intel PT trace" : "a raw hardware trace", name);
    if (reader->problem)
        return fail(error, "%s %s at byte %" PRIu64 ", before any branch stack", name, reader->problem, reader->offset);
    g_autofree char *lost =
        totals->lost ? g_strdup_printf(" (%" PRIu64 " more were lost)", totals->lost_samples) : g_strdup("");
    return fail(error,
                "%s has no branch stacks in its %" PRIu64 " samples%s\n"
                "Record with: perf record -b -- COMMAND. Without branch hardware, use: footpath branches -- COMMAND",
                name, totals->all_samples, lost);
}

bool perf_file_read(FILE *file, const char *name, CodeModules *modules, RecordSink sink, RecordTotals *totals,
                    GPtrArray *warnings, GError **error)
{
    *totals = (RecordTotals){.source = SOURCE_FILE};
    g_autoptr(PerfReader) reader = g_new0(PerfReader, 1);
    reader->file = file;
    reader->stream = perf_stream_new(modules, sink, totals);
    reader->unpacker = ZSTD_createDStream();
    if (!read_all(reader, name, error))
        return false;
    perf_stream_finish(reader->stream, 0);
    if (!totals->samples)
        return explain_no_branches(reader, name, error);
    totals->is_sampled |= reader->problem != NULL;
    if (reader->problem)
        g_ptr_array_add(warnings, g_strdup_printf("%s %s at byte %" PRIu64 "; it was read as far as that", name,
                                                  reader->problem, reader->offset));
    if (reader->architecture && *reader->architecture && !g_str_equal(reader->architecture, instruction_set.machine))
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s was recorded on another architecture, %s; only %s code can be decoded",
                                        name, reader->architecture, instruction_set.title));
    return true;
}
