/* The one decoder of the frames that a thread keeps, and the numbers that the plugin's writer gives their sites. */
#pragma once

#include "abi/probe.h"
#include "model/profile/profile.h"

/* Returns the unit with this id, or null if its map is missing or damaged. What it counted is then left out. */
typedef const Unit *UnitFinder(uint64_t id, void *context);

typedef struct {
    uint32_t version; /* Of the file that they are in. */
    UnitFinder *find_unit;
    void *context;
} FrameSource;

/* Each is an array of Frame, outermost first. */
typedef struct {
    GArray *frames;
    GArray *prefixes; /* Where their paths are known to have got to, which may be short of their places. */
    GArray *stacks;   /* For each of `frames`, its machine frame's stack pointer as a uint64_t. */
} DecodedFrames;

DecodedFrames decoded_frames_new(void);
void decoded_frames_clear(DecodedFrames *decoded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DecodedFrames, decoded_frames_clear)

/* Appends the frames that `bytes` hold. Returns the Loss flags for those that it cannot read. */
uint32_t frames_decode(FrameSource source, const void *bytes, size_t size, DecodedFrames *decoded);

/* Whether there are any. */
bool frames_are_in(const void *bytes, size_t size);

/*
 * Sorts the frames of a thread that has switched stacks. Returns an array of Frame for each stack, the latest first.
 * `pointer` is the thread's stack pointer, or 0 if that is not known.
 */
GPtrArray *frames_by_stack(const DecodedFrames *decoded, uint64_t pointer);

/* The same for the one frame that is the key of an OverflowEntry. Returns false if the unit has no such site. */
bool frames_decode_key(const Unit *unit, const uint64_t key[2], Frame *frame);

/*
 * The cell for a site. If it `has_path`, the path's id is then added to its payload; for a wide function, only the
 * bits of the id that the CELL_SUM has no room for.
 */
Cell frames_site_cell(const Function *function, NodeId site, bool has_path);

/* The inverse. Returns null if the unit has no such site. */
const Function *frames_read_site_cell(const Unit *unit, Cell cell, NodeId *site, bool *has_path);
