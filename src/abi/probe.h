/* What probes and the runtime agree on, in memory. The plugin generates code against these layouts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The linker gathers every ProbeUnit of a program or library here, and every unit's map here. */
#define PROBE_UNIT_SECTION "footpath_units_2" /* A new layout needs a new name: it is walked as an array. */
#define PROBE_MAP_SECTION "footpath_maps"

/* One translation unit. Its functions' counters form one block, which each thread that runs it has a copy of. */
typedef struct ProbeUnit {
    uint64_t entry_offset; /* Of its place in a ProbeThread; that of `no_counters` until it is registered. */
    uint64_t id;           /* The hash of its map, with its low bits clear for whoever wants to tag it. */
    uint64_t counter_bytes;
    const uint8_t *map; /* The bytes of its map file. */
    uint64_t map_bytes;
    struct ProbeUnit *first, *end; /* The units that it was linked with. */
} ProbeUnit;

/* A word of a thread's frames. cells.h says what it holds. */
typedef uint64_t Cell;

enum { UNIT_ID_CLEAR_BITS = 2 };

enum { MAX_UNITS = 65535 };

/* The runtime's one thread-local word points at this. A probe writes only to one that has a top. */
typedef struct {
    Cell *top;
    uint64_t is_deep;             /* Whether the thread has some hundreds of frames. */
    uint8_t *no_counters;         /* Always null. */
    uint8_t *counters[MAX_UNITS]; /* By unit; null until the thread has run it. */
} ProbeThread;

/*
 * A function with many paths has a direct-mapped table of these. Path 0 owns the first bucket, so any other bucket
 * whose path is 0 is free. A bucket never changes hands; paths that collide go to the slot's overflow table.
 */
typedef struct {
    uint64_t path;
    uint64_t count;
} Bucket;

#define WIDE_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)
#define NARROW_MULTIPLIER UINT32_C(0x9e3779b1)

/* Fibonacci hashing. Where ids fit in 32 bits, so does the multiplier, and it can be part of the instruction. */
static inline uint64_t bucket_of(uint64_t path, uint32_t bits, bool wide)
{
    return wide ? path * WIDE_MULTIPLIER >> (64 - bits) : (uint32_t)path * NARROW_MULTIPLIER >> (32 - bits);
}

_Static_assert(sizeof(ProbeUnit) == 56, "the plugin emits seven words");
_Static_assert(sizeof(Bucket) == 16, "buckets are stored on disk");

/*
 * The runtime's entry points. Their names carry its soname's number, so that a process can have two runtimes. Those
 * marked PROBE_COLD keep the caller's registers, so that probes stay small.
 */
#define PROBE_EXPORT __attribute__((visibility("default")))
#if __has_attribute(preserve_most)
#define KEEPS_REGISTERS __attribute__((preserve_most))
#else
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers))
#endif
#define PROBE_COLD PROBE_EXPORT KEEPS_REGISTERS

extern PROBE_EXPORT _Thread_local ProbeThread *footpath2_thread __attribute__((tls_model("initial-exec")));

/* Each unit's constructor calls this, so that the data knows of code that never ran. */
PROBE_COLD void footpath2_register(ProbeUnit *unit);

/*
 * Probes reach the next four through NAME_from_probe, which takes arguments and leaves the result on the stack, and
 * changes only the flags. None can fail. A frame is known by its `top`: the thread's, while nothing is above it.
 */

/* Gives the calling thread counters for `unit`, and returns them. */
PROBE_COLD uint8_t *footpath2_attach(ProbeUnit *unit);

/* Pushes a frame of this size, in another chunk if need be, and returns its top. */
PROBE_COLD Cell *footpath2_push(uint64_t bytes);

/* Pops a frame that is not on top. `sizes` has its bytes, and above those the bytes of the gap that it left below it.
 */
PROBE_COLD void footpath2_pop(Cell *top, uint64_t sizes);
enum { POP_GAP_SHIFT = 16 };

/* The thread's last frame is of this size, and lies in an earlier chunk than its top. Returns that frame's top. */
PROBE_COLD Cell *footpath2_step_back(uint64_t bytes);

/* Counts a path that its bucket does not hold. The table's shape is as bucket_of takes it. */
PROBE_COLD void footpath2_count_miss(const ProbeUnit *unit, uint64_t table_offset, uint64_t path, uint64_t bits,
                                     uint64_t wide);

/* Control is back in this frame. Its sites from the cell `abandoned` on, and its callees', will never finish. */
PROBE_COLD void footpath2_regain(Cell *top, uint64_t bytes, uint64_t abandoned);

/* The constructor of a unit that was built to be sampled calls this, with the bits that SAMPLE_VARIABLE would have. */
PROBE_COLD void footpath2_sample(uint64_t wanted);

/* A function that a pointer may point to. A list of them ends with one that is all zeros. */
typedef struct {
    const void *address;
    uint64_t id;
} ProbeCallee;

/* Counters are aligned, so the low bits of their offset can say that an overflow entry is of a call's target. */
enum { CALLEE_KEY_TAG = 7, CALLEE_KEY_SITE_SHIFT = 40 };

static inline uint64_t callee_key(uint64_t counter_offset, uint64_t site)
{
    return site << CALLEE_KEY_SITE_SHIFT | counter_offset | CALLEE_KEY_TAG;
}

/* The call with this key is about to go to `address`. */
PROBE_COLD void footpath2_count_callee(const ProbeUnit *unit, uint64_t key, const void *address,
                                       const ProbeCallee *known);

/* The sizes of memcpy and memset are counted as targets of the function's entry, where no call is made. */
enum { SIZES_SITE = 0, SIZE_BITS = 8, ANY_OTHER_SIZE = (1 << SIZE_BITS) - 1 };

/* The function's memcpy or memset with this index is about to write `size` bytes. */
PROBE_COLD void footpath2_count_size(const ProbeUnit *unit, uint64_t key, uint64_t index, uint64_t size);

/* Precedes the likes of setuid and chroot, after which the data folder may be out of reach. */
PROBE_EXPORT void footpath2_confine(void);

/* Brackets _exit and exec, so that they are not taken for deaths. */
PROBE_EXPORT void footpath2_set_ending(uint32_t on_purpose);

/* Brackets the start of another program, which inherits the signals that this one blocks and ignores. */
PROBE_EXPORT void footpath2_set_spawning(uint32_t is_spawning);

/* These are called in place of _Fork and clone, which run no fork handlers. */
PROBE_EXPORT int footpath2_fork(void);
PROBE_EXPORT int footpath2_clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

/* Bracket a test. These three are called through include/footpath-probes.h, and `runner` is a Runner. */
PROBE_EXPORT void footpath2_test_begin(const char *name, int runner);
PROBE_EXPORT void footpath2_test_end(int passed);

/* True once for each framework, and only under `run --each-test`. */
PROBE_EXPORT int footpath2_test_wants_listener(int runner);

/* Bracket an ifunc resolver, which may run before there is thread-local storage. */
PROBE_EXPORT void footpath2_resolver_begin(void);
PROBE_EXPORT void footpath2_resolver_end(void);
