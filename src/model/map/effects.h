/* What a function's own code reads and writes of the memory that other functions can see. */
#pragma once

#include "graph/graph.h"

/* Which object it is in. Those from ROOT_FIRST_OWN on are the function's locals, and the results of its calls. */
enum { ROOT_UNKNOWN, ROOT_GLOBAL, ROOT_FIRST_PARAMETER, ROOT_FIRST_OWN = 16, ROOT_IS_RESULT = 1 << 15 };

/* The values are stored in maps. */
typedef enum {
    EFFECT_READS,
    EFFECT_WRITES,
    EFFECT_PASSES,   /* The call at the node gets its address. Otherwise, it gets the caller's parameter of the same
                        number. */
    EFFECT_RECEIVES, /* That call returns its address. */
    EFFECT_KIND_COUNT,
} EffectKind;

typedef struct {
    NodeId node; /* The statement or the call after which it happens. */
    uint32_t
        location; /* A hash of a global, of a field, or of what one points to; 0 for whatever the root points to. */
    uint16_t root;
    uint8_t kind;
    uint8_t argument : 7;
    uint8_t varies : 1; /* It may be of another element, or another object, each time. */
} MemoryEffect;
