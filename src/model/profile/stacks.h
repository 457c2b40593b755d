/* Where samples fell. Stacks share their callers, and each is known by a hash of what it holds, so they merge as sets.
 */
#pragma once

#include "graph/numbering.h"

/* The values are stored in archives. The `subject` of the first five is a function's key. */
typedef enum {
    STACK_FUNCTION, /* Nothing is known of its path. */
    STACK_SITE,     /* It is at `site`. */
    STACK_PREFIX,   /* It is there, or on its way there, by the prefix `detail`. */
    STACK_PATH,     /* It went on to finish the path `detail`. */
    STACK_POSITION, /* It is at the line `detail` and the column `site`. */
    STACK_ADDRESS,  /* The subject is the id of a SampledAddress. */
    STACK_GAP,      /* Frames are left out. */
    STACK_WAITING,  /* The thread was blocked. */
    STACK_PROBE,    /* It was running a probe. */
    STACK_REPEAT,   /* Its path is taken from an earlier sample. */
    STACK_KIND_COUNT,
} StackNodeKind;

typedef struct {
    uint64_t caller; /* A node's id; 0 for the outermost. */
    uint64_t subject, detail;
    uint32_t site, kind;
} StackNode;

static inline bool stack_is_in_function(const StackNode *node)
{
    return node->kind <= STACK_POSITION;
}

/* An instruction of code that has no table of its own. Its strings are interned. */
typedef struct {
    const char *module;          /* A path; empty for memory that is no file's. */
    uint64_t bytes, modified_ns; /* Of that file, when it ran. */
    uint64_t address;
    const char *symbol; /* Null until it has been looked up; empty if it has none. */
    uint64_t start;     /* Of its function, once it has been looked up. */
} SampledAddress;

/* Each adds a copy to a table of such by a pointer to their ids, and returns its id. */
uint64_t stacks_add_node(GHashTable *nodes, const StackNode *node);
uint64_t stacks_add_address(GHashTable *addresses, const SampledAddress *address);

/* Sets `chain` to the StackNodes from the outermost to the one with this id. */
void stacks_list(GHashTable *nodes, uint64_t id, GPtrArray *chain);
