#include "trace/files.h"

#include "folder.h"
#include "registers.h"
#include "trace/roster.h"

#include <errno.h>
#include <fcntl.h>

/* A flight recorder also turns to a new file when this many times its size has been packed, so that reading is quick.
 */
enum { MOST_COMPRESSION = 16 };

/* The addresses that are reserved for a chunk. It lies in the second quarter. */
#define SPAN_BYTES ((size_t)4 * CHUNK_BYTES)

/* A chunk that has been left stays mapped until this many more have been, which takes as many more signals. */
enum { SPAN_COUNT = 8 };

_Static_assert(CHUNK_BYTES - PAGE_BYTES + CHUNK_FILE_BYTES <= SPAN_BYTES, "the file fits");
_Static_assert(sizeof(TraceHeader) + sizeof(TraceBlock) <= PACKER_HEADROOM, "a block is written at once");

static TraceHeader *header_of(uint8_t *chunk)
{
    return (TraceHeader *)(chunk - PAGE_BYTES);
}

static void write_header(TraceHeader *header, const TraceFiles *files, FileKind kind)
{
    copy_bytes(header, &files->header, sizeof *header);
    header->file.magic = FILE_MAGIC;
    header->file.version = FORMAT_VERSION;
    header->file.kind = kind;
    header->check = trace_header_check(header);
}

static long map_chunk(TraceFiles *files, uint8_t *chunk)
{
    const long file = folder_begin_file(TRACES_FOLDER);
    if (file < 0)
        return file;
    long result = allocate_blocks(file, 0, CHUNK_FILE_BYTES);
    if (!result && !map_shared(header_of(chunk), CHUNK_FILE_BYTES, file, 0))
        result = -ENOMEM;
    if (!result)
        write_header(header_of(chunk), files, FILE_CHUNK);
    SYSTEM(close, file);
    files->chunk_id = files->next_id++;
    return folder_finish_file(TRACES_FOLDER, files->chunk_id, result);
}

static void open_chunk(TraceFiles *files)
{
    if (!files->header.stream) {
        files->header.stream = files->oldest_id = files->next_id = random_id();
        files->header.started_ns = now_ns();
        files->header.thread = (uint32_t)SYSTEM(gettid, 0);
    }
    runtime_lock();
    files->header.roster = roster_open();
    if (files->header.roster && !files->spans)
        files->spans = reserve_aligned(SPAN_COUNT * SPAN_BYTES);
    uint8_t *chunk = files->spans ? files->spans + files->left_count % SPAN_COUNT * SPAN_BYTES + CHUNK_BYTES : NULL;
    const long result = chunk && files->header.roster ? map_chunk(files, chunk) : -ENOMEM;
    if (result && files->header.roster)
        roster_give_up(result);
    runtime_unlock();
    files->chunk = result ? NULL : chunk;
}

/* A probe that a signal has interrupted may still leave a mark, so there is memory at its addresses afterwards. */
static void remove_chunk(TraceFiles *files)
{
    runtime_lock();
    folder_remove(TRACES_FOLDER, files->chunk_id);
    runtime_unlock();
    map_private(header_of(files->chunk), CHUNK_FILE_BYTES);
    files->chunk = NULL;
}

/* A flight recorder keeps two files of blocks: the one that it has just started, and the one before. */
static void remove_files_before(TraceFiles *files, uint64_t id)
{
    for (; files->oldest_id != id; files->oldest_id++)
        if (files->oldest_id != files->chunk_id)
            folder_remove(TRACES_FOLDER, files->oldest_id);
}

static long write_block(TraceFiles *files, uint8_t *block, size_t bytes, bool starts_file)
{
    if (starts_file) {
        if (files->blocks_id && roster_bytes_kept())
            remove_files_before(files, files->blocks_id);
        files->blocks_id = files->next_id++;
        files->file_bytes = sizeof(TraceHeader) + bytes;
        files->file_blocks = 1;
        write_header((TraceHeader *)block - 1, files, FILE_BLOCKS);
        return folder_write(TRACES_FOLDER, files->blocks_id, 0, &(Piece){(TraceHeader *)block - 1, files->file_bytes},
                            1);
    }
    const long file = folder_open(TRACES_FOLDER, files->blocks_id, O_WRONLY);
    if (file < 0)
        return file;
    const long result = write_all(file, block, bytes, files->file_bytes);
    if (result)
        SYSTEM(ftruncate, file, files->file_bytes);
    SYSTEM(close, file);
    files->file_bytes += bytes;
    files->file_blocks++;
    return result;
}

static bool keep_block(TraceFiles *files, const uint8_t *tokens, size_t bytes, bool is_last)
{
    const uint64_t share = roster_bytes_kept() / 2;
    const bool starts_file =
        !files->blocks_id ||
        (share && (files->file_bytes >= share || files->file_blocks * CHUNK_BYTES / MOST_COMPRESSION >= share));
    files->packer = files->packer ? files->packer : packer_new();
    size_t packed_bytes = 0;
    uint8_t *packed = files->packer ? packer_pack(files->packer, tokens, bytes, &packed_bytes) : NULL;
    TraceBlock *block = packed ? (TraceBlock *)packed - 1 : NULL;
    if (block) {
        *block = (TraceBlock){files->header.sequence, (uint32_t)packed_bytes, is_last, 0};
        block->check = trace_block_check(block, packed);
    }
    const size_t block_bytes = sizeof *block + packed_bytes;
    runtime_lock();
    const bool has_room = roster_spend(block_bytes + (starts_file ? sizeof(TraceHeader) : 0));
    const long result = !has_room ? 0
                        : block   ? write_block(files, (uint8_t *)block, block_bytes, starts_file)
                                  : -ENOMEM;
    if (result)
        roster_give_up(result);
    runtime_unlock();
    files->header.sequence++;
    return has_room && !result;
}

/* The chunk stays as a file, in which the missing token will land when the signal handler returns. */
static void leave_chunk(TraceFiles *files)
{
    runtime_lock();
    const bool has_room = roster_spend(CHUNK_FILE_BYTES);
    runtime_unlock();
    header_of(files->chunk)->is_left = true;
    files->left_count++;
    files->header.sequence++;
    if (!has_room)
        remove_chunk(files);
    files->chunk = NULL;
}

typedef uint8_t Bytes __attribute__((vector_size(16), may_alias));

/* How far whole pages have no zero. It is out of line so that it uses vector registers only while they are saved. */
__attribute__((target("sse2"), noinline)) static size_t filled_pages(const uint8_t *chunk)
{
    for (size_t bytes = 0; bytes < CHUNK_BYTES; bytes += PAGE_BYTES) {
        const Bytes *page = (const Bytes *)(chunk + bytes);
        Bytes least = *page;
        for (size_t i = 1; i < PAGE_BYTES / sizeof *page; i++)
            least = __builtin_elementwise_min(least, page[i]);
        if (!__builtin_reduce_min(least))
            return bytes;
    }
    return CHUNK_BYTES;
}

/* The number of bytes before the first zero. */
static size_t filled_bytes(const uint8_t *chunk)
{
    Vectors vectors;
    vectors_save(&vectors);
    size_t bytes = filled_pages(chunk);
    vectors_restore(&vectors);
    while (bytes < CHUNK_BYTES + NOTE_BYTES && chunk[bytes])
        bytes++;
    return bytes;
}

static void empty_chunk(TraceFiles *files)
{
    volatile TraceHeader *header = header_of(files->chunk);
    header->sequence = SEQUENCE_BUSY;
    zero_bytes(files->chunk, 2 * (size_t)MARK_DISTANCE);
    header->sequence = files->header.sequence;
}

void trace_files_turn(TraceFiles *files)
{
    const size_t bytes = files->chunk ? filled_bytes(files->chunk) : 0;
    if (files->chunk && bytes < CHUNK_BYTES)
        leave_chunk(files);
    if (!files->chunk)
        open_chunk(files);
    else if (keep_block(files, files->chunk, bytes, false))
        empty_chunk(files);
    else
        remove_chunk(files);
}

void trace_files_seal(TraceFiles *files, size_t bytes)
{
    if (!files->chunk)
        return;
    const size_t filled = filled_bytes(files->chunk);
    if (filled < bytes)
        leave_chunk(files);
    keep_block(files, files->chunk, files->chunk ? filled : 0, true);
    if (files->chunk)
        remove_chunk(files);
    if (files->packer)
        packer_free(files->packer);
    files->packer = NULL;
}

void trace_files_release(TraceFiles *files)
{
    if (files->spans)
        SYSTEM(munmap, files->spans, SPAN_COUNT * SPAN_BYTES);
    files->spans = NULL;
}

void trace_files_forget(TraceFiles *files)
{
    if (files->spans)
        map_private(files->spans, SPAN_COUNT * SPAN_BYTES);
    if (files->packer)
        packer_free(files->packer);
    zero_bytes(files, sizeof *files);
}
