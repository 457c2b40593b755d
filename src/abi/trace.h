/* How probes log tokens, and the files in which the runtime keeps them. docs/internals/format.md describes those in
 * full. */
#pragma once

#include "abi/files.h"
#include "abi/probe.h"
#include "abi/tokens.h"

#define TRACES_FOLDER "traces"
#define TRACE_LIMIT_VARIABLE "FOOTPATH_TRACE_LIMIT"
/* Set by `footpath check --watch`: the path of its socket. */
#define WATCHER_VARIABLE "FOOTPATH_WATCHER"

/* Code whose probes the linker must place refers to this, which nothing defines. Its name is the error message. */
#define NEEDS_LINKER_PLUGIN "to_link_this_trace_use_footpath_cc_with_flto_and_footpath_mode_trace"

/*
 * Traced code holds its thread's cursor in a register. A probe tests that the byte there is zero, stores its token and
 * moves on; if not, it asks the runtime for a new cursor. A chunk ends in TOKEN_PADs for that. A signal handler that
 * finds the cursor held puts some at the end of what is written and logs after them, so the code that it has
 * interrupted can at most finish one token, and then asks.
 *
 * A checkpoint, which says where the thread is and is wanted only if it stops there, goes CHECKPOINT_DISTANCE past the
 * cursor.
 */
enum {
    CHUNK_BYTES = 128 << 10,
    PAD_BYTES = 32,
    CHECKPOINT_DISTANCE = CHUNK_BYTES + PAGE_BYTES, /* The last token may start in the chunk and end past it. */
    HOLDER_BITS = 8,
};

typedef struct {
    uint8_t *cursor; /* Good only at calls. */
    /*
     * Its depth: how many live frames have logged TOKEN_ENTER. Below that, in HOLDER_BITS, how many of them hold the
     * cursor. A frame lets go during a call out of its unit, so there is more than one only in a signal handler.
     */
    uint32_t state;
} TraceCursor;

extern PROBE_EXPORT _Thread_local TraceCursor footpath2_trace __attribute__((tls_model("initial-exec")));

/* Past this depth a tail call out of a unit stays a jump, and its caller is shown as having returned. */
enum { DEEP_ENTRIES = 1024 };

/* FUNCTIONS_IN_PAGE of a unit's functions. The runtime numbers pages as they are first entered. */
typedef struct {
    uint32_t token;      /* TOKEN_ENTER for its first function; 0 until it has a number. */
    uint16_t index;      /* In its unit. */
    uint16_t keeps_last; /* The unit was built as a flight recorder. */
    ProbeUnit *unit;
} TracePage;

/*
 * Probes reach these two through NAME_from_probe, which takes the arguments on the stack and changes only the flags.
 * `resume` is where the probe goes on.
 */

/* Logs up to eight bytes for which the cursor was no good. This and the next three give the thread a new one. */
PROBE_COLD void footpath2_trace_overflow(uint64_t bytes, const void *resume);

/* The same for TOKEN_ENTER, whose page may have no number yet. `function` is the page's address * 256 + its place. */
PROBE_COLD void footpath2_trace_entry(uint64_t function, const void *resume);

/* Where a note has a depth, this takes the whole state, and sets it. */
PROBE_COLD void footpath2_trace_note(uint64_t kind, uint64_t small, uint64_t large);

/* As footpath2_trace_overflow, and then lists the thread's cells below `frame` and the `count` in `own`. */
PROBE_COLD void footpath2_trace_overflow_at(uint64_t token, const Cell *frame, const Cell *own, uint64_t count,
                                            uint64_t in_call);

/* A note from code that does not hold the cursor. */
PROBE_COLD void footpath2_trace_aside(uint64_t kind, uint64_t small, uint64_t large);

/* Every file in TRACES_FOLDER starts with this. Its FileHeader has no size and no checksum, since the file grows. */
typedef struct {
    FileHeader file;
    uint64_t manifest;    /* The id of its process's FILE_MANIFEST. */
    uint64_t stream;      /* Names its thread. */
    uint64_t started_ns;  /* Of the thread. */
    uint64_t forked_from; /* The name in the TOKEN_FORK at which it began; or 0. */
    uint64_t parent;      /* The stream that has that token. */
    uint32_t thread;
    uint32_t check; /* Of all before it. */
    /* The number of its chunk, or of its first block. Blocks and chunks are numbered together. */
    uint64_t sequence;
    uint64_t is_left; /* A chunk that the thread has moved on from, while interrupted code still pointed into it. */
} TraceHeader;

#define SEQUENCE_BUSY UINT64_MAX /* A chunk is being emptied. */

static inline uint32_t trace_header_check(const TraceHeader *header)
{
    return (uint32_t)(file_check(FILE_CHECK_SEED, header, offsetof(TraceHeader, check)) >> 32);
}

/* A FILE_CHUNK is a page of header, then the chunk, and then its checkpoints. */
enum { CHUNK_FILE_BYTES = PAGE_BYTES + 2 * CHECKPOINT_DISTANCE };

/* A FILE_BLOCKS is a header and then these, each followed by a zstd frame or by the phrases of phrases.h. */
typedef struct {
    uint64_t sequence;
    uint32_t packed_bytes;
    uint32_t is_last; /* The thread ended here, unless there are more. */
    uint64_t check;   /* Of all before it, and of its bytes. */
} TraceBlock;

/* As file_check, but a word at a time: a program pays for this as it runs. */
static inline uint64_t trace_block_check(const TraceBlock *block, const uint8_t *packed)
{
    uint64_t check = file_check(FILE_CHECK_SEED, block, offsetof(TraceBlock, check)), word = 0;
    const size_t rest = block->packed_bytes % sizeof word;
    for (const uint8_t *end = packed + block->packed_bytes - rest; packed < end; packed += sizeof word) {
        __builtin_memcpy(&word, packed, sizeof word);
        check = (check ^ check >> 32 ^ word) * WIDE_MULTIPLIER;
    }
    return file_check(check, packed, rest);
}

typedef enum { STOP_NONE, STOP_AT_LIMIT, STOP_NO_ROOM, STOP_TOO_MANY_FUNCTIONS } TraceStop;

/* A FILE_MANIFEST is this, and then ManifestEntries. Its process holds a flock on it. */
typedef struct {
    FileHeader file;
    SlotOwner owner;
    uint32_t stop;       /* Why the recording was stopped. */
    uint32_t keeps_last; /* It is a flight recorder. */
} ManifestHeader;

/* A unit that the process has loaded; or, if `page` is not NO_PAGE, the page that has the next number. */
typedef struct {
    uint64_t unit;
    uint32_t page;
    uint32_t check;
} ManifestEntry;

#define NO_PAGE UINT32_MAX

static inline uint32_t manifest_entry_check(const ManifestEntry *entry)
{
    return (uint32_t)(file_check(FILE_CHECK_SEED, entry, offsetof(ManifestEntry, check)) >> 32);
}

/* What a watched thread sends before it waits for one byte, a WatchAnswer. */
typedef struct {
    uint64_t stream;
    uint64_t chunk;    /* The id of its file. */
    uint64_t sequence; /* Of the chunk. */
} WatchQuestion;

typedef enum { WATCH_IDLE, WATCH_RELEVANT, WATCH_STOP } WatchAnswer;

_Static_assert(sizeof(TracePage) == 16, "the plugin emits these");
_Static_assert(sizeof(TraceHeader) == 96 && sizeof(TraceBlock) == 24, "stored on disk");
_Static_assert(sizeof(ManifestHeader) == 296 && sizeof(ManifestEntry) == 16, "stored on disk");
