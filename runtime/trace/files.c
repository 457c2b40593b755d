#include "trace/files.h"

#include "folder.h"
#include "mappings.h"
#include "trace/manifest.h"

#include <errno.h>
#include <fcntl.h>

/* A flight recorder also turns to a new file when this many times its size has been packed, so that reading is quick.
 */
enum { MOST_COMPRESSION = 16 };

/* A chunk that has been left stays mapped until this many more have been, which takes as many more signals. */
enum { SPAN_COUNT = 8 };
#define SPAN_BYTES whole_pages(CHUNK_FILE_BYTES)

_Static_assert(sizeof(TraceHeader) + sizeof(TraceBlock) <= COMPRESSOR_HEADROOM, "a block is written at once");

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

static void end_with_pads(uint8_t *chunk)
{
    for (size_t i = 0; i < PAD_BYTES; i++)
        chunk[CHUNK_BYTES + i] = TOKEN_PAD;
}

/* Probes can write there, and nobody reads it. */
static uint8_t *map_scrap(uint8_t *chunk)
{
    if (!map_private(header_of(chunk), SPAN_BYTES))
        return NULL;
    end_with_pads(chunk);
    return chunk;
}

static long map_chunk(TraceFiles *files, uint8_t *chunk)
{
    const long file = folder_begin_file(TRACES_FOLDER);
    if (file < 0)
        return file;
    long result = allocate_blocks(file, 0, SPAN_BYTES);
    if (!result && !map_shared(header_of(chunk), CHUNK_FILE_BYTES, file, 0))
        result = map_error();
    if (!result) {
        mappings_note(header_of(chunk), CHUNK_FILE_BYTES, TOKEN_PAD);
        write_header(header_of(chunk), files, FILE_CHUNK);
        end_with_pads(chunk);
    }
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
    files->header.manifest = manifest_open();
    files->spans = files->spans ? files->spans : reserve_addresses(SPAN_COUNT * SPAN_BYTES);
    uint8_t *chunk = files->spans ? files->spans + files->left_count % SPAN_COUNT * SPAN_BYTES + PAGE_BYTES : NULL;
    const long result = chunk && files->header.manifest ? map_chunk(files, chunk) : -ENOMEM;
    if (result && files->header.manifest)
        manifest_give_up(result);
    runtime_unlock();
    files->chunk_id = result ? 0 : files->chunk_id;
    files->chunk = result && chunk ? map_scrap(chunk) : chunk;
}

static void remove_chunk(TraceFiles *files)
{
    runtime_lock();
    folder_remove(TRACES_FOLDER, files->chunk_id);
    runtime_unlock();
    files->chunk_id = 0;
    files->chunk = map_scrap(files->chunk);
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
        if (files->blocks_id && manifest_bytes_kept())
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
    const uint64_t share = manifest_bytes_kept() / 2;
    const bool starts_file =
        !files->blocks_id ||
        (share && (files->file_bytes >= share || files->file_blocks * CHUNK_BYTES / MOST_COMPRESSION >= share));
    files->compressor = files->compressor ? files->compressor : compressor_new(files->scratch);
    size_t packed_bytes = 0;
    uint8_t *packed = files->compressor ? compressor_pack(files->compressor, tokens, bytes, &packed_bytes) : NULL;
    TraceBlock *block = packed ? (TraceBlock *)packed - 1 : NULL;
    if (block) {
        *block = (TraceBlock){files->header.sequence, (uint32_t)packed_bytes, is_last, 0};
        block->check = trace_block_check(block, packed);
    }
    const size_t block_bytes = sizeof *block + packed_bytes;
    runtime_lock();
    const bool has_room = manifest_spend(block_bytes + (starts_file ? sizeof(TraceHeader) : 0));
    const long result = !has_room ? 0
                        : block   ? write_block(files, (uint8_t *)block, block_bytes, starts_file)
                                  : -ENOMEM;
    if (result)
        manifest_give_up(result);
    runtime_unlock();
    files->header.sequence++;
    return has_room && !result;
}

static void leave_chunk(TraceFiles *files)
{
    runtime_lock();
    const bool has_room = manifest_spend(CHUNK_FILE_BYTES);
    runtime_unlock();
    header_of(files->chunk)->is_left = true;
    files->left_count++;
    files->header.sequence++;
    if (!has_room)
        remove_chunk(files);
    files->chunk = NULL;
}

/* No token has a zero, and nothing is written past one. */
uint8_t *trace_files_frontier(const TraceFiles *files)
{
    size_t low = 0;
    for (size_t high = CHUNK_BYTES; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (files->chunk[middle])
            low = middle + 1;
        else
            high = middle;
    }
    return files->chunk + (low < CHUNK_BYTES ? low : CHUNK_BYTES + NOTE_BYTES);
}

static void empty_chunk(TraceFiles *files)
{
    volatile TraceHeader *header = header_of(files->chunk);
    header->sequence = SEQUENCE_BUSY;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    zero_bytes(files->chunk, 2 * (size_t)CHECKPOINT_DISTANCE);
    end_with_pads(files->chunk);
    __atomic_store_n(&header->sequence, files->header.sequence, __ATOMIC_RELEASE);
    /* The first token must not be seen before it. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

void trace_files_turn(TraceFiles *files, bool is_pointed_at)
{
    if (files->chunk && files->chunk_id && is_pointed_at)
        leave_chunk(files);
    if (!files->chunk)
        open_chunk(files);
    else if (!files->chunk_id || keep_block(files, files->chunk, CHUNK_BYTES + NOTE_BYTES, false))
        empty_chunk(files);
    else
        remove_chunk(files);
}

void trace_files_seal(TraceFiles *files, bool is_pointed_at)
{
    if (files->chunk && files->chunk_id) {
        if (is_pointed_at)
            leave_chunk(files);
        keep_block(files, files->chunk, files->chunk ? (size_t)(trace_files_frontier(files) - files->chunk) : 0, true);
        if (files->chunk)
            remove_chunk(files);
    }
    files->chunk = NULL;
    if (files->compressor)
        compressor_free(files->compressor);
    files->compressor = NULL;
}

void trace_files_release(TraceFiles *files)
{
    if (files->scratch)
        SYSTEM(munmap, files->scratch, files->scratch_bytes);
    files->scratch = NULL;
    runtime_lock();
    if (files->spans)
        mappings_unmap(files->spans, SPAN_COUNT * SPAN_BYTES);
    runtime_unlock();
    files->spans = NULL;
}

void trace_files_forget(TraceFiles *files)
{
    for (size_t i = 0; files->spans && i < SPAN_COUNT; i++)
        if (i <= files->left_count)
            map_scrap(files->spans + i * SPAN_BYTES + PAGE_BYTES);
    if (files->compressor)
        compressor_free(files->compressor);
    /* The scratch stays, since a signal handler that forks may have interrupted its user. */
    zero_bytes(files, sizeof *files);
}
