#include "format/trace/trace_stream.h"

#include "format/container.h"
#include "format/trace/packed_tokens.h"
#include "model/map/map.h"

#include <fcntl.h>
#include <unistd.h>

enum { MOST_TOKEN_BYTES = CHUNK_BYTES + NOTE_BYTES, MOST_PACKED_BYTES = ZSTD_COMPRESSBOUND(CHECKPOINT_DISTANCE) };

typedef struct {
    uint8_t tokens[MOST_TOKEN_BYTES], packed[MOST_PACKED_BYTES];
    ZSTD_DCtx *unpacker;
} Buffers;

struct TraceStream {
    GArray *blocks, *chunks; /* Of TraceFile. Those of blocks are in order. */
    struct Reading {
        guint file;        /* Of blocks. */
        uint64_t offset;   /* Of its next block; 0 before the first. */
        uint64_t sequence; /* Of the block or chunk that comes next. */
        size_t given;      /* Of its bytes, while it was still a chunk. */
        StreamEnd end;
        uint8_t checkpoint;
        const char *path;
        Buffers *buffers;
    } at;
};

bool trace_header_read(GBytes *file, TraceHeader *header, GError **error)
{
    size_t size = 0;
    const TraceHeader *stored = g_bytes_get_data(file, &size);
    const bool is_chunk = size >= sizeof(FileHeader) && stored->file.kind == FILE_CHUNK;
    if (!file_check_header(file, is_chunk ? FILE_CHUNK : FILE_BLOCKS, sizeof *header, error))
        return false;
    *header = *stored;
    return header->check == trace_header_check(header) || fail(error, "corrupt: its header's checksum does not match");
}

static void file_clear(void *file)
{
    g_free(((TraceFile *)file)->path);
}

TraceStream *trace_stream_new(void)
{
    TraceStream *stream = g_new0(TraceStream, 1);
    stream->blocks = g_array_new(false, false, sizeof(TraceFile));
    stream->chunks = g_array_new(false, false, sizeof(TraceFile));
    g_array_set_clear_func(stream->blocks, file_clear);
    g_array_set_clear_func(stream->chunks, file_clear);
    trace_stream_rewind(stream);
    return stream;
}

void trace_stream_rewind(TraceStream *stream)
{
    if (stream->at.buffers)
        ZSTD_freeDCtx(stream->at.buffers->unpacker);
    g_free(stream->at.buffers);
    stream->at = (struct Reading){.end = STREAM_CUT};
}

void trace_stream_free(TraceStream *stream)
{
    trace_stream_rewind(stream);
    g_array_unref(stream->blocks);
    g_array_unref(stream->chunks);
    g_free(stream);
}

static int by_sequence(const void *left, const void *right)
{
    return COMPARE(((const TraceFile *)left)->header.sequence, ((const TraceFile *)right)->header.sequence);
}

void trace_stream_add(TraceStream *stream, TraceFile file)
{
    g_array_append_val(file.header.file.kind == FILE_CHUNK ? stream->chunks : stream->blocks, file);
    g_array_sort(stream->blocks, by_sequence);
}

/* Returns how many bytes there were. A file that has gone has none: a thread removes those that it is done with. */
static size_t read_part(const char *path, void *data, size_t bytes, uint64_t offset)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const ssize_t got = descriptor < 0 ? 0 : pread(descriptor, data, bytes, (off_t)offset);
    if (descriptor >= 0)
        close(descriptor);
    return got < 0 ? 0 : (size_t)got;
}

static const char *blocks_path(const TraceStream *stream)
{
    return g_array_index(stream->blocks, TraceFile, stream->at.file).path;
}

typedef enum { NO_BLOCK, BROKEN_BLOCK, WHOLE_BLOCK } BlockState;

/* Reads the next block and its bytes, and stays where it is. */
static BlockState peek_block(TraceStream *stream, TraceBlock *block)
{
    for (; stream->at.file < stream->blocks->len; stream->at.file++, stream->at.offset = 0) {
        const uint64_t offset = MAX(stream->at.offset, sizeof(TraceHeader));
        const size_t got = read_part(blocks_path(stream), block, sizeof *block, offset);
        uint8_t *packed = stream->at.buffers->packed;
        if (got == sizeof *block && block->packed_bytes <= MOST_PACKED_BYTES &&
            read_part(blocks_path(stream), packed, block->packed_bytes, offset + sizeof *block) ==
                block->packed_bytes &&
            block->check == trace_block_check(block, packed) && block->sequence >= stream->at.sequence)
            return WHOLE_BLOCK;
        if (got || stream->at.file + 1 == stream->blocks->len)
            return got ? BROKEN_BLOCK : NO_BLOCK;
    }
    return NO_BLOCK;
}

static void give(TraceStream *stream, size_t count, bool is_all, TokenRun *run)
{
    const size_t given = MIN(stream->at.given, count);
    run->bytes = stream->at.buffers->tokens + given;
    run->count = count - given;
    stream->at.given = is_all ? 0 : count;
    stream->at.sequence += is_all;
}

static bool unpack_block(TraceStream *stream, const TraceBlock *block, TokenRun *run)
{
    Buffers *buffers = stream->at.buffers;
    size_t count = sizeof buffers->tokens;
    if (!tokens_unpack(buffers->unpacker, buffers->packed, block->packed_bytes, buffers->tokens, &count))
        return false;
    stream->at.path = blocks_path(stream);
    stream->at.offset = MAX(stream->at.offset, sizeof(TraceHeader)) + sizeof *block + block->packed_bytes;
    stream->at.end = block->is_last ? STREAM_SEALED : STREAM_CUT;
    give(stream, count, true, run);
    return true;
}

/* SEQUENCE_BUSY if it is gone, or is being emptied. */
static uint64_t sequence_of(const TraceFile *chunk, bool *is_left)
{
    TraceHeader header;
    const bool is_there = read_part(chunk->path, &header, sizeof header, 0) == sizeof header;
    *is_left = is_there && header.is_left;
    return is_there ? header.sequence : SEQUENCE_BUSY;
}

/* The chunk with the lowest number that is still to come; or null. */
static const TraceFile *next_chunk(const TraceStream *stream, uint64_t *lowest)
{
    const TraceFile *next = NULL;
    *lowest = SEQUENCE_BUSY;
    for (guint i = 0; i < stream->chunks->len; i++) {
        const TraceFile *chunk = &g_array_index(stream->chunks, TraceFile, i);
        bool is_left = chunk->header.is_left;
        const uint64_t sequence = is_left ? chunk->header.sequence : sequence_of(chunk, &is_left);
        if (sequence >= stream->at.sequence && sequence < *lowest) {
            next = chunk;
            *lowest = sequence;
        }
    }
    return next;
}

/* The bytes up to the first token that is not whole. */
static size_t whole_tokens(const uint8_t *tokens, size_t from, size_t count)
{
    while (from < count && token_bytes(tokens[from]) <= count - from && tokens[from + token_bytes(tokens[from]) - 1])
        from += token_bytes(tokens[from]);
    return from;
}

static bool read_chunk(TraceStream *stream, const TraceFile *chunk, bool is_running, TokenRun *run, GError **error)
{
    uint8_t *tokens = stream->at.buffers->tokens;
    const size_t given = stream->at.given;
    size_t count = given + read_part(chunk->path, tokens + given, MOST_TOKEN_BYTES - given, PAGE_BYTES + given);
    const bool is_short = count < MOST_TOKEN_BYTES;
    /* The padding at its end counts only once the tokens have reached it. */
    if (!is_short && given < CHUNK_BYTES && !tokens[CHUNK_BYTES - 1])
        count = CHUNK_BYTES;
    bool is_left = false;
    if (sequence_of(chunk, &is_left) != stream->at.sequence)
        return false;
    count = is_running && !is_left ? whole_tokens(tokens, given, count) : count;
    while (count > given && !tokens[count - 1])
        count--;
    stream->at.path = chunk->path;
    stream->at.end = is_left ? STREAM_CUT : STREAM_OPEN;
    if (!read_part(chunk->path, &stream->at.checkpoint, 1, PAGE_BYTES + CHECKPOINT_DISTANCE + count) || is_short)
        stream->at.end = STREAM_CUT;
    give(stream, count, is_left && !is_short, run);
    if (is_short && !run->count && !is_running)
        return fail(error, "%s: truncated", chunk->path);
    return run->count || (is_left && !is_short) || run->follows_gap;
}

bool trace_stream_next(TraceStream *stream, bool is_running, TokenRun *run, GError **error)
{
    if (!stream->at.buffers) {
        stream->at.buffers = g_new(Buffers, 1);
        stream->at.buffers->unpacker = ZSTD_createDCtx();
    }
    TraceBlock block = {0};
    const BlockState state = peek_block(stream, &block);
    const uint64_t block_number = state == WHOLE_BLOCK ? block.sequence : SEQUENCE_BUSY;
    uint64_t chunk_number = SEQUENCE_BUSY;
    const TraceFile *chunk = block_number == stream->at.sequence ? NULL : next_chunk(stream, &chunk_number);
    const uint64_t number = MIN(block_number, chunk_number);

    /* A thread that dies while it writes a block still has the chunk. */
    if (state == BROKEN_BLOCK && number != stream->at.sequence)
        return !is_running && fail(error, "%s: truncated or corrupt after %" G_GUINT64_FORMAT " bytes",
                                   blocks_path(stream), MAX(stream->at.offset, sizeof(TraceHeader)));
    if (number == SEQUENCE_BUSY || (is_running && number != stream->at.sequence && stream->at.path))
        return false;
    *run = (TokenRun){.follows_gap = number != stream->at.sequence};
    stream->at.given = run->follows_gap ? 0 : stream->at.given;
    stream->at.sequence = number;
    if (number != block_number)
        return read_chunk(stream, chunk, is_running, run, error);
    return unpack_block(stream, &block, run) ||
           fail(error, "%s: corrupt: a block cannot be unpacked", blocks_path(stream));
}

StreamEnd trace_stream_end(const TraceStream *stream, uint8_t *checkpoint)
{
    *checkpoint = stream->at.end == STREAM_OPEN ? stream->at.checkpoint : 0;
    /* A thread may die between packing its chunk and having emptied it. */
    for (guint i = 0; stream->at.end == STREAM_CUT && i < stream->chunks->len; i++) {
        const TraceHeader *chunk = &g_array_index(stream->chunks, TraceFile, i).header;
        if (!chunk->is_left && (chunk->sequence == SEQUENCE_BUSY || chunk->sequence + 1 == stream->at.sequence))
            return STREAM_OPEN;
    }
    return stream->at.end;
}

const char *trace_stream_path(const TraceStream *stream)
{
    const GArray *files = stream->blocks->len ? stream->blocks : stream->chunks;
    return stream->at.path ? stream->at.path : g_array_index(files, TraceFile, 0).path;
}
