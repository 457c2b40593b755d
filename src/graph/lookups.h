/* Where to look up a value that some code uses and other code spoils, so that it is done least often. */
#pragma once

#include "graph/graph.h"

typedef struct {
    double share;      /* How often it runs, for each run of the first block. */
    bool starts_using; /* It uses the value before anything in it spoils that. */
    bool is_touched;   /* Something in it uses or spoils the value. */
    bool ends_spoilt;
    bool has_no_room; /* For a lookup at its end. */
} LookupBlock;

enum { LOOKUP_AT_FIRST_USE = 1, LOOKUP_AT_END = 2 };

/* Returns those flags by block, for g_free. The value is spoilt at the start of the first. `edges` is of Edge. */
uint8_t *lookups_choose(const LookupBlock *blocks, uint32_t count, const GArray *edges);
