/* One thread's files: the chunk that its probes write, and the blocks that full chunks become. Signals must be blocked.
 */
#pragma once

#include "abi/trace.h"
#include "trace/packer.h"

typedef struct {
    TraceHeader header; /* With the current chunk's number. Its `stream` is 0 until the thread has logged. */
    uint8_t *chunk;     /* Null if it has none. */
    uint64_t chunk_id;
    uint64_t next_id; /* Its files are numbered up from its stream's name. */

    Packer *packer;
    uint64_t blocks_id; /* The file that blocks are added to; 0 before the first. */
    uint64_t file_bytes, file_blocks;
    uint64_t oldest_id; /* A flight recorder has removed all before this. */
} TraceFiles;

/* Gives it an empty chunk, and keeps what the old one held. It is left with none if the recording has stopped. */
void trace_files_turn(TraceFiles *files);

/* Keeps the first `bytes` of its chunk, and frees its memory. It can be turned again later. */
void trace_files_seal(TraceFiles *files, size_t bytes, bool ends_thread);

/* The same, but leaves the files alone. They are the parent's. */
void trace_files_forget(TraceFiles *files);
