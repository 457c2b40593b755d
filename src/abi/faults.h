/*
 * The table of faults: for each instruction that may fault, the frames to show if it does. It costs nothing until then.
 *
 * A record is the addresses of some instructions, each 32 bits and relative to itself; a tag of 32 bits; and numbers in
 * LEB128. The first number is the size in cells of the machine function's own frame, or 0 if that is empty there. Then
 * come FaultSteps, outermost first, each with its arguments, up to FAULT_END.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PROBE_FAULT_SECTION "footpath_faults_2"

/* No address is this far ahead. The other bits are from the unit's id. */
static inline uint32_t fault_tag(uint64_t unit)
{
    return UINT32_C(1) << 30 | (uint32_t)(unit >> 34);
}

static inline bool is_fault_tag(uint32_t word)
{
    return word >> 30 == 1;
}

/* A step's number is its kind plus an index times FAULT_STEP_KINDS. */
typedef enum {
    FAULT_END,
    FAULT_CELL, /* (cell) */
    /* (cell, distance) That, on the path whose sum is in register `index`; or at `distance` less 1 bytes from it. */
    FAULT_SUM,
    FAULT_WIDE_SUM,  /* (cell, distance, addend) The same for a wide site. Both number registers as DWARF does. */
    FAULT_MOVE_CELL, /* (difference) The frame's cell `index` plus that, in zigzag encoding. */
    FAULT_KEEP_CELL, /* (cell) The frame's cell `index` as it is, and then this place, to which the path is not known.
                      */
    /* (cell) The record has a function's address and size in place of instructions. It serves those that have none. */
    FAULT_IN_FUNCTION,
    FAULT_STEP_KINDS = 8,
} FaultStep;

static inline int fault_step_arguments(FaultStep step)
{
    return step == FAULT_WIDE_SUM ? 3 : step == FAULT_SUM ? 2 : 1;
}

/* Added to the size where only some ways push the frame. Its stack pointer then tells it from the caller's. */
enum { FAULT_MAY_HAVE_NO_FRAME = 64 };

enum { MAX_FAULT_CELLS = 28 }; /* In what a record makes, and in the frame that it replaces. */
