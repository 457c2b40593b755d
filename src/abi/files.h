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
#define DEATHS_FOLDER "deaths" /* Only in format 1. */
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

/* A process that writes to a slot or a trace. */
typedef struct {
    uint64_t started_ns; /* With `process`, this names the process. */
    uint64_t run;        /* 0 outside `footpath run`. */
    uint32_t process;
    uint32_t thread; /* Only in format 1. */
    uint32_t ending_on_purpose;
    uint32_t frames_shared; /* Only in format 1: several contexts have shared the cells, so they cannot be read. */
    char command[208];
    /* In format 1 the command goes on over these. */
    uint64_t origin;
    uint32_t pid_namespace; /* The inode of /proc/self/ns/pid; 0 if that is not known. */
    uint32_t unused;
} SlotOwner;

typedef enum {
    LOSS_NO_ROOM = 1,       /* The file could not grow. */
    LOSS_TOO_DEEP = 2,      /* Only in format 1: a thread had more frames than it could keep. */
    LOSS_SHARED_FRAMES = 4, /* Two stacks, or two processes, have used the same frames. */
    LOSS_TRACE_CUT = 8,     /* Counts come from a trace that is not whole. */
    LOSS_BRANCHES = 16,     /* Counts come from some of the branches that were taken, as samples do. */
    LOSS_OPTIMISED = 32,    /* Lines are those that a compiler gave to optimised machine code. */
    LOSS_COUNTS = 64,       /* Machine code's counts only say whether it ran, as traps do. */
} Loss;

enum { PAGE_BYTES = 4096 };

typedef enum {
    /* first: the function's offset in the counters, plus 1 + a Metric for a cost in format 1; second: the path. */
    OVERFLOW_PATH,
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
_Static_assert(sizeof(SlotOwner) == 256 && sizeof(OverflowEntry) == 32, "stored on disk");
