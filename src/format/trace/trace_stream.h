/* Reads one thread's tokens from its files, a chunk at a time, and goes on where it stopped when there is more. */
#pragma once

#include "abi/trace.h"
#include "base/error.h"

typedef struct {
    char *path;
    TraceHeader header;
} TraceFile;

/* Reads the header of a FILE_BLOCKS or a FILE_CHUNK. Errors give the cause alone. */
bool trace_header_read(GBytes *file, TraceHeader *header, GError **error);

typedef struct TraceStream TraceStream;

TraceStream *trace_stream_new(void);
void trace_stream_free(TraceStream *stream);

/* Takes the file's path. */
void trace_stream_add(TraceStream *stream, TraceFile file);

typedef struct {
    const uint8_t *bytes; /* Whole tokens, unless the thread died in one. They hold until the next call. */
    size_t count;
    bool follows_gap; /* Some that came before are gone. */
} TokenRun;

/*
 * Returns false when there is no more for now; or if there is damage, with an error that names the file.
 * While the thread `is_running`, a token that is not whole is yet to come, so it stops there.
 */
bool trace_stream_next(TraceStream *stream, bool is_running, TokenRun *run, GError **error);

/* How what has been read ends. */
typedef enum {
    STREAM_SEALED, /* The thread said that it had no more. */
    STREAM_OPEN,   /* In the chunk that the thread was writing. */
    STREAM_CUT,
} StreamEnd;

/* For STREAM_OPEN it sets the checkpoint beside the cursor, and otherwise to 0. */
StreamEnd trace_stream_end(const TraceStream *stream, uint8_t *checkpoint);

/* The file that was read last. */
const char *trace_stream_path(const TraceStream *stream);

/* Frees its buffers, and makes it start again. */
void trace_stream_rewind(TraceStream *stream);
