/* One thread's files: the chunk that its probes write, and the blocks that full chunks become. Signals must be blocked.
 */
#pragma once

#include "abi/trace.h"
#include "trace/compressor.h"

typedef struct {
    TraceHeader header;  /* With the current chunk's number. Its `stream` is 0 until the thread has logged. */
    uint8_t *chunk;      /* Null if it has none. */
    uint8_t *spans;      /* Addresses for a few chunks, or null. */
    uint32_t left_count; /* Of its chunks. Each time that one is left, the next gets other addresses. */
    uint64_t chunk_id;   /* 0 if the recording has stopped, and the chunk is only memory. */
    uint64_t next_id;    /* Its files are numbered up from its stream's name. */

    void *scratch; /* For whoever logs; or null. */
    size_t scratch_bytes;

    Compressor *compressor;
    uint64_t blocks_id; /* The file that blocks are added to; 0 before the first. */
    uint64_t file_bytes, file_blocks;
    uint64_t oldest_id; /* A flight recorder has removed all before this. */
} TraceFiles;

/* Where its chunk's first zero is; at or past the end if it is full. */
uint8_t *trace_files_frontier(const TraceFiles *files);

/*
 * Keeps its full chunk, if it has one, and gives it an empty one unless memory has run out. If `is_pointed_at` by code
 * that a signal has interrupted, the old one stays as it is, for a last token to land in.
 */
void trace_files_turn(TraceFiles *files, bool is_pointed_at);

/* Keeps what its chunk has, and leaves it with none. It can be turned again later. */
void trace_files_seal(TraceFiles *files, bool is_pointed_at);

/* Frees the addresses of its chunks. It must have none, and no probe may have been interrupted. */
void trace_files_release(TraceFiles *files);

/* Starts afresh after fork, and leaves the parent's files alone. */
void trace_files_forget(TraceFiles *files);
