#include "format/folder/slots.h"

#include "format/container.h"
#include "format/folder/samples.h"
#include "format/folder/slots_1.h"
#include "format/folder/test_log.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int descriptor;
    uint64_t offset, end;
    BlockHeader block; /* The one at `offset`. */
} BlockCursor;

static bool skip_zeros(BlockCursor *cursor, GError **error)
{
    BlockHeader piece[PAGE_BYTES / sizeof(BlockHeader)];
    while (cursor->offset < cursor->end) {
        const uint64_t bytes = MIN(sizeof piece, cursor->end - cursor->offset);
        if (!read_at(cursor->descriptor, piece, bytes, cursor->offset, error))
            return false;
        for (uint64_t at = 0; at < bytes; at += BLOCK_ALIGNMENT, cursor->offset += BLOCK_ALIGNMENT) {
            cursor->block = piece[at / sizeof *piece];
            if (cursor->block.kind || cursor->block.key || cursor->block.bytes)
                return true;
        }
    }
    return false;
}

/* Returns false at the end too. A block that was being made may be found by its contents, and is then looked for again.
 */
static bool next_block(BlockCursor *cursor, GError **error)
{
    const uint64_t start = cursor->offset + cursor->block.bytes;
    for (int tries = 0; tries < 2; tries++) {
        cursor->offset = start;
        if (!skip_zeros(cursor, error))
            return false;
        if (block_is_sound(&cursor->block, cursor->end - cursor->offset))
            return true;
    }
    if (cursor->block.kind)
        return fail(error, "corrupt: a block's checksum does not match");
    cursor->block.bytes = BLOCK_ALIGNMENT;
    return true;
}

static bool read_tenant(const BlockCursor *cursor, Tenant *tenant, GError **error)
{
    if (cursor->block.bytes < sizeof(BlockHeader) + sizeof *tenant)
        return fail(error, "corrupt: it names no process");
    return read_at(cursor->descriptor, tenant, sizeof *tenant, cursor->offset + sizeof(BlockHeader), error);
}

typedef struct {
    Recording *recording;
    GHashTable *tenants;  /* By offset. */
    GPtrArray *chunks;    /* Those that have frames. */
    GHashTable *switched; /* The keys of threads that have switched stacks. */
    GHashTable *chords;   /* By Unit, a GArray of the sums of its counters. */
    SampleReader *samples;
    TestLog *tests; /* Null unless it has some. */
} SlotReader;

static void slot_reader_clear(SlotReader *reader)
{
    g_hash_table_unref(reader->tenants);
    g_ptr_array_unref(reader->chunks);
    g_hash_table_unref(reader->switched);
    g_hash_table_unref(reader->chords);
    sample_reader_free(reader->samples);
    g_clear_pointer(&reader->tests, test_log_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SlotReader, slot_reader_clear)

/* A fibre may enter a function on one thread and leave it on another, so flows balance only in the sum. */
static void add_chords(SlotReader *reader, const Unit *unit, const uint64_t *words, guint count)
{
    GArray *sums = g_hash_table_lookup(reader->chords, unit);
    if (!sums)
        g_hash_table_insert(reader->chords, (void *)unit, sums = g_array_new(false, true, sizeof *words));
    g_array_set_size(sums, MAX(sums->len, count));
    for (guint i = 0; i < count; i++)
        g_array_index(sums, uint64_t, i) += words[i];
}

/*
 * A live process writes an entry's tag last, but on a weakly ordered processor one copy may see the tag and miss the
 * key. A second copy has the key of every entry whose tag the first has seen.
 */
static bool read_keys_again(const BlockCursor *cursor, OverflowEntry *entries, uint64_t bytes, GError **error)
{
    g_autofree OverflowEntry *later = g_malloc(bytes);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (!read_at(cursor->descriptor, later, bytes, cursor->offset + sizeof(BlockHeader), error))
        return false;
    for (size_t i = 0; i < bytes / sizeof *later; i++) {
        entries[i].first = entries[i].tag > OVERFLOW_BUSY ? later[i].first : entries[i].first;
        entries[i].second = entries[i].tag > OVERFLOW_BUSY ? later[i].second : entries[i].second;
    }
    return true;
}

static bool read_table(SlotReader *reader, const BlockCursor *cursor, GError **error)
{
    const FrameSource *source = &reader->recording->source;
    const bool has_counters = cursor->block.kind == BLOCK_COUNTERS;
    const Unit *unit = has_counters ? source->find_unit(cursor->block.key, source->context) : NULL;
    if (has_counters && !unit)
        return true;
    const uint64_t bytes = cursor->block.bytes - sizeof(BlockHeader);
    g_autofree uint64_t *words = g_malloc(bytes);
    if (!read_at(cursor->descriptor, words, bytes, cursor->offset + sizeof(BlockHeader), error))
        return false;
    if ((cursor->block.kind == BLOCK_OVERFLOW || cursor->block.kind == BLOCK_SAMPLES) &&
        !read_keys_again(cursor, (OverflowEntry *)words, bytes, error))
        return false;
    if (cursor->block.kind == BLOCK_SAMPLES || cursor->block.kind == BLOCK_MODULE) {
        sample_reader_add(reader->samples, &cursor->block, words, bytes);
        return true;
    }
    if (reader->tests)
        test_log_add(reader->tests, &cursor->block, cursor->offset, unit, words);
    if (cursor->block.kind == BLOCK_TESTS)
        return true;
    if (!unit || mode_info(unit_mode(unit))->counters != COUNTERS_BY_CHORD)
        return recording_add_table(reader->recording, unit, words, bytes, error);
    add_chords(reader, unit, words, (guint)(bytes / sizeof *words));
    return true;
}

static void *thread_key(const ChunkHeader *chunk)
{
    return GSIZE_TO_POINTER(chunk->block.tenant << 24 ^ chunk->recorder);
}

static bool read_chunk(SlotReader *reader, const BlockCursor *cursor, GError **error)
{
    g_autofree ChunkHeader *chunk = g_malloc(CHUNK_OF_FRAMES_BYTES);
    if (cursor->block.bytes != CHUNK_OF_FRAMES_BYTES)
        return fail(error, "corrupt: its frames are of no known size");
    if (!read_at(cursor->descriptor, chunk, CHUNK_OF_FRAMES_BYTES, cursor->offset, error))
        return false;
    if (chunk->has_switched)
        g_hash_table_add(reader->switched, thread_key(chunk));
    if (frames_are_in((const char *)chunk + FIRST_CELL_OFFSET, CHUNK_OF_FRAMES_BYTES - FIRST_CELL_OFFSET))
        g_ptr_array_add(reader->chunks, g_steal_pointer(&chunk));
    return true;
}

static bool read_block(SlotReader *reader, const BlockCursor *cursor, GError **error)
{
    switch (cursor->block.kind) {
    case BLOCK_TENANT: {
        Tenant *tenant = g_new0(Tenant, 1);
        g_hash_table_insert(reader->tenants, GSIZE_TO_POINTER(cursor->offset), tenant);
        return read_tenant(cursor, tenant, error);
    }
    case BLOCK_COUNTERS:
    case BLOCK_OVERFLOW:
    case BLOCK_SAMPLES:
    case BLOCK_MODULE:
    case BLOCK_TESTS:
        return read_table(reader, cursor, error);
    case BLOCK_FRAMES:
        return read_chunk(reader, cursor, error);
    default:
        return true;
    }
}

static int by_thread_and_age(const void *left, const void *right)
{
    const ChunkHeader *first = *(ChunkHeader *const *)left, *second = *(ChunkHeader *const *)right;
    const int order = COMPARE((uintptr_t)thread_key(first), (uintptr_t)thread_key(second));
    return order ? order : COMPARE(first->sequence, second->sequence);
}

static void add_threads(SlotReader *reader)
{
    Recording *recording = reader->recording;
    g_ptr_array_sort(reader->chunks, by_thread_and_age);
    RecordedThread *thread = NULL;
    for (guint i = 0; i < reader->chunks->len; i++) {
        const ChunkHeader *chunk = reader->chunks->pdata[i];
        const Tenant *tenant = g_hash_table_lookup(reader->tenants, GSIZE_TO_POINTER(chunk->block.tenant));
        if (!tenant)
            continue;
        if (!thread || thread_key(chunk) != thread_key(reader->chunks->pdata[i - 1]))
            thread = recording_add_thread(recording, tenant, 0);
        thread->id = chunk->thread;
        thread->has_switched = g_hash_table_contains(reader->switched, thread_key(chunk));
        recording->losses |= frames_decode(recording->source, (const char *)chunk + FIRST_CELL_OFFSET,
                                           CHUNK_OF_FRAMES_BYTES - FIRST_CELL_OFFSET, &thread->decoded);
    }
}

static bool read_blocks(int descriptor, const SlotHeader *header, Recording *recording, GError **error)
{
    g_auto(SlotReader) reader = {recording,
                                 g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 g_ptr_array_new_with_free_func(g_free),
                                 g_hash_table_new(NULL, NULL),
                                 g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                                 sample_reader_new(recording),
                                 header->has_tests ? test_log_new(recording) : NULL};
    GError *problem = NULL;
    for (BlockCursor cursor = {descriptor, FIRST_BLOCK, header->end, {0}};
         next_block(&cursor, &problem) && read_block(&reader, &cursor, &problem);) {
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, reader.chords);
    for (void *unit = NULL, *sums = NULL; !problem && g_hash_table_iter_next(&iterator, &unit, &sums);)
        recording_add_table(recording, unit, (uint64_t *)((GArray *)sums)->data,
                            ((GArray *)sums)->len * sizeof(uint64_t), &problem);
    if (problem) {
        g_propagate_error(error, problem);
        return false;
    }
    add_threads(&reader);
    recording_infer(recording);
    return sample_reader_finish(reader.samples, error) &&
           (!reader.tests || test_log_finish(reader.tests, reader.tenants, error));
}

static bool read_header(int descriptor, SlotHeader *header, uint64_t *size, GError **error)
{
    const ssize_t got = pread(descriptor, header, sizeof *header, 0);
    struct stat status;
    if (got < 0 || fstat(descriptor, &status))
        return fail(error, "%s", g_strerror(errno));
    *size = (uint64_t)status.st_size;
    g_autoptr(GBytes) start = g_bytes_new_static(header, (size_t)got);
    if (!file_check_header(start, FILE_SLOT, sizeof *header, error))
        return false;
    if (header->file.version == 1)
        return true;
    if (header->end < FIRST_BLOCK || header->end % BLOCK_ALIGNMENT || header->losses > UINT8_MAX ||
        header->is_shared > 1 || header->lock_is_short > 1 || header->has_tests > 1)
        return fail(error, "corrupt: its header contradicts itself");
    return header->end <= *size || fail(error, "truncated to %" G_GUINT64_FORMAT " bytes", *size);
}

/* Where frames have been written over each other, a stack pointer may stand in a unit's place. */
static const Unit *find_unless_address(uint64_t id, void *source)
{
    enum { ADDRESS_BITS = 47 };
    return id >> ADDRESS_BITS ? ((const FrameSource *)source)->find_unit(id, ((const FrameSource *)source)->context)
                              : NULL;
}

bool slot_read(int descriptor, uint64_t id, Recording *recording, GError **error)
{
    SlotHeader header = {0};
    uint64_t size = 0;
    if (!read_header(descriptor, &header, &size, error))
        return false;
    recording->source.version = header.file.version;
    if (header.file.version > 1) {
        recording->origin = header.origin;
        recording->run = header.run;
        recording->is_shared = header.is_shared;
        recording->losses = header.losses;
    }
    FrameSource source = recording->source;
    if (recording->losses & LOSS_SHARED_FRAMES)
        recording->source = (FrameSource){source.version, find_unless_address, &source};
    const bool was_read = header.file.version > 1 ? read_blocks(descriptor, &header, recording, error)
                                                  : slot_1_read(descriptor, id, size, recording, error);
    recording->source = source;
    if (was_read && header.file.version == 1)
        recording_infer(recording);
    return was_read;
}

bool slot_has_tests(int descriptor)
{
    SlotHeader header = {0};
    uint64_t size = 0;
    return read_header(descriptor, &header, &size, NULL) && header.file.version > 1 && header.has_tests;
}

GArray *slot_unlocked_tenants(int descriptor)
{
    GArray *tenants = g_array_new(false, false, sizeof(Tenant));
    SlotHeader header = {0};
    uint64_t size = 0;
    if (!read_header(descriptor, &header, &size, NULL) || header.file.version == 1 || !header.lock_is_short)
        return tenants;
    Tenant tenant;
    for (BlockCursor cursor = {descriptor, FIRST_BLOCK, header.end, {0}}; next_block(&cursor, NULL);)
        if (cursor.block.kind == BLOCK_TENANT && read_tenant(&cursor, &tenant, NULL) && tenant.state == TENANT_ACTIVE)
            g_array_append_val(tenants, tenant);
    return tenants;
}
