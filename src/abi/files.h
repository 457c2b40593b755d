/* What the runtime writes in a data folder, and readers find there. docs/internals/format.md describes it in full. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifndef VARIABLE_PREFIX /* scripts/cover has a runtime with another. */
#define VARIABLE_PREFIX "FOOTPATH_"
#endif

#define DATA_VARIABLE VARIABLE_PREFIX "DATA"
#define DATA_DEFAULT "footpath.data"
/* Set by `footpath run`: the run's id as a file name, followed by RUN_APART if it has slots of its own. */
#define RUN_VARIABLE VARIABLE_PREFIX "RUN"
#define RUN_APART '+'
#define ARGUMENTS_VARIABLE VARIABLE_PREFIX "KEEP_ARGUMENTS"

/*
 * A child of `footpath run` may clear its environment, but keeps its limits. Linux has long ignored RLIMIT_LOCKS, so
 * that one carries this tag, a descriptor and the id of the process that holds it. The descriptor is of a memory file
 * with this name, which holds the variables as /proc/PID/environ would.
 */
#define RUN_MEMORY_FILE "footpath-run"
enum { RUN_LIMIT_TAG = 0x7f00, RUN_LIMIT_TAG_SHIFT = 48, RUN_LIMIT_FIELD_BITS = 24 };

#define MAPS_FOLDER "maps"
#define BUILDS_FOLDER "builds"
#define SLOTS_FOLDER "slots"
#define DEATHS_FOLDER "deaths"
#define RUNS_FOLDER "runs"
#define VERDICTS_FOLDER "verdicts"
#define ORIGIN_FILE "origin"
#define BOOT_ID_FILE "/proc/sys/kernel/random/boot_id"

/*
 * The permissions that a subfolder needs for all who may write to the data folder; 0 if only its owner may. It is not
 * sticky, since one user replaces another's record of a build.
 */
static inline unsigned shared_subfolder_mode(unsigned folder_mode)
{
    return folder_mode & 0022 ? folder_mode & 02777 : 0;
}

enum {
    FORMAT_VERSION = 2,
    ID_DIGITS = 16, /* Files are named by an id in hexadecimal. A name that starts with a dot is being written. */
};

typedef enum {
    FILE_MAP = 'M',
    FILE_BUILD = 'B',
    FILE_SLOT = 'S',
    FILE_DEATH = 'D',
    FILE_ARCHIVE = 'A',
    FILE_BITCODE = 'C',
    FILE_MANIFEST = 'R',
    FILE_BLOCKS = 'T',
    FILE_CHUNK = 'K',
} FileKind;

#define FILE_MAGIC UINT64_C(0x68746170746f6f66) /* "footpath" */

typedef struct {
    uint64_t magic;
    uint32_t version;
    uint32_t kind;
    uint64_t body_bytes; /* Both 0 in a slot, which changes in place. */
    uint64_t body_check;
} FileHeader;

/* A checksum that the runtime can afford without a library. Chain it to cover several pieces. */
static inline uint64_t file_check(uint64_t check, const void *data, size_t bytes)
{
    for (const uint8_t *byte = data; bytes--; byte++)
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): the analyzer cannot follow a struct as bytes. */
        check = (check ^ *byte) * UINT64_C(0x100000001b3);
    return check;
}

#define FILE_CHECK_SEED UINT64_C(0xcbf29ce484222325)

/*
 * The origin of new counts in a folder is the checksum of this. It changes when the folder is emptied, copied or used
 * by another machine, so that two snapshots with one origin are always an earlier and a later one.
 */
typedef struct {
    uint64_t seed; /* What ORIGIN_FILE holds. The next three are from its status. */
    uint64_t device, inode, changed_ns;
    char boot_id[40];
} OriginRecord;

/*
 * The body of a build file: this, then the ids of its units, then the path of the program or library. The file's own
 * modification time is when that last started.
 */
typedef struct {
    uint64_t linked_ns; /* The program's modification time. */
    uint64_t unit_count;
    uint64_t changed_ns; /* Its status change time, which no build can set. Format 1 lacks this field. */
} BuildRecord;

/*
 * Who has a file, for file systems on which a mapping does not keep a flock, as on overlayfs. It is all zeros on the
 * others.
 */
typedef struct {
    uint32_t process;
    uint32_t pid_namespace; /* The inode of /proc/self/ns/pid; 0 if that cannot be read. */
} Holder;

/* The thread that last used a slot. The body of a death file is this, then the cells that it left. */
typedef struct {
    uint64_t started_ns; /* With `process`, this names the process. */
    uint64_t run;        /* 0 outside `footpath run`. */
    uint32_t process;
    uint32_t thread;
    uint32_t ending_on_purpose;
    uint32_t frames_shared; /* Several contexts have shared the cells, so they cannot be read. */
    char command[208];
    /* In format 1 the command goes on over these. */
    uint64_t origin;
    uint32_t pid_namespace;
    uint32_t unused;
} SlotOwner;

/* Names the file that holds what `owner` left in the slot `slot`. */
static inline uint64_t death_id(uint64_t slot, const SlotOwner *owner)
{
    return file_check(slot, owner, offsetof(SlotOwner, thread));
}

typedef enum {
    LOSS_NO_ROOM = 1,       /* The file could not grow. */
    LOSS_TOO_DEEP = 2,      /* Frames past FRAME_STORE_BYTES were abandoned. */
    LOSS_SHARED_FRAMES = 4, /* Contexts shared a slot, past the limit or unannounced. */
    LOSS_TRACE_CUT = 8,     /* Counts come from a trace that is not whole. */
    LOSS_BRANCHES = 16,     /* Counts come from some of the branches that were taken, as samples do. */
    LOSS_OPTIMISED = 32,    /* Lines are those that a compiler gave to optimised machine code. */
} Loss;

/* A slot holds the counts of one thread at a time. The thread's process holds a flock on it, or is its `holder`. */
typedef struct {
    FileHeader file;
    uint64_t directory; /* The offset of the Extent array. */
    uint32_t directory_capacity;
    uint32_t extent_count;
    uint32_t frame_bytes; /* How much of the frame store the owner has used. */
    uint32_t losses;
    SlotOwner owner;
    Holder holder;
} SlotHeader;

typedef enum {
    EXTENT_COUNTERS = 1, /* Keyed by unit id. */
    EXTENT_FRAMES,       /* Keyed by its offset in the frame store. */
    EXTENT_OVERFLOW,     /* Keyed by its size. */
} ExtentKind;

typedef struct {
    uint64_t key;
    uint64_t offset;
    uint64_t bytes;
    uint32_t kind;
    uint32_t check;
} Extent;

static inline uint32_t extent_check(const Extent *extent)
{
    return (uint32_t)(file_check(FILE_CHECK_SEED, extent, offsetof(Extent, check)) >> 32);
}

enum {
    PAGE_BYTES = 4096,
    FIRST_DIRECTORY = 512,
    FIRST_FRAME_BYTES = 16 << 10, /* Each later extent doubles the store. */
    FRAME_STORE_BYTES = 32 << 20, /* In memory it is aligned to its size, so that an address tells a depth. */
    DEEP_FRAME_BYTES = 16 << 10,
    FRAME_SLACK_BYTES = PAGE_BYTES, /* Frames that start in the last page of a full store overwrite each other. */
    LAST_FRAME_START = (FRAME_STORE_BYTES - FRAME_SLACK_BYTES) / sizeof(uint64_t), /* In cells. */
};

typedef enum {
    OVERFLOW_PATH, /* first: the function's offset in the counters, plus 1 + a Metric for a cost; second: the path. */
    OVERFLOW_UNFINISHED, /* first: a site cell; second: its sum cell, or 0. */
    OVERFLOW_INHERITED,  /* The same, for a frame that fork copied. */
    OVERFLOW_START,      /* A process loaded the build whose id stands in place of a unit's. */
    OVERFLOW_KIND_MASK = 3,
} OverflowKind;

/* An entry of an open-addressed table. A key may appear more than once: readers add them up. */
typedef struct {
    uint64_t tag; /* A unit id plus an OverflowKind; 0 when free, OVERFLOW_BUSY while being filled in. */
    uint64_t first;
    uint64_t second;
    uint64_t count;
} OverflowEntry;

enum { OVERFLOW_BUSY = 1 };

_Static_assert(sizeof(FileHeader) == 32 && sizeof(BuildRecord) == 24, "stored on disk");
_Static_assert(sizeof(SlotOwner) == 256 && sizeof(SlotHeader) == 320, "stored on disk");
_Static_assert(sizeof(Extent) == 32 && sizeof(OverflowEntry) == 32, "stored on disk");
