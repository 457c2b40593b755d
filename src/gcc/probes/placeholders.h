/*
 * Probes as GCC's optimiser sees them: assembly that touches no memory, costs little to inline, and can be neither
 * dropped nor reordered. They become real code only when inlining is over.
 */
#pragma once

#include "gcc/shim/build.h"
#include "model/map/map.h"

typedef enum {
    PROBE_ENTER,  /* The function takes the next cells of the frame. Its output stands for them. */
    PROBE_SITE,   /* Control is at `node`, on the path `value` plus `offset`. The frame shows that by the next call. */
    PROBE_SHOWN,  /* The same, and the frame shows it now. */
    PROBE_PLACE,  /* The same, on no known path. */
    PROBE_PUSH,   /* The frame is there from now on. */
    PROBE_REGAIN, /* After longjmp or an exception. `value` is the output of its PROBE_ENTER. */
    PROBE_COUNT,  /* Adds to the counter number `value` plus `offset`. */
    PROBE_TURN,   /* The same, once the frame shows that the next path starts at `node`. */
    PROBE_LEAVE,  /* The same, once the function has given up its cells. */
} ProbeKind;

typedef struct {
    ProbeKind kind;
    const Function *function; /* Null in one without probes, which has no cells. */
    NodeId node;
    uint64_t offset;
    uint32_t repeats; /* Of PROBE_COUNT: how many more of the same it stands for. */
} Probe;

/* `value` may be null. */
GccValue placeholder_put(Probe probe, GccValue value);

void placeholder_replace(GccStatement placeholder, Probe probe);

const Probe *placeholder_probe(GccStatement placeholder);
GccValue placeholder_value(GccStatement placeholder);

/* How many cells of a frame the function takes. */
unsigned probe_width(const Probe *probe);
