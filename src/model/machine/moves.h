/* Ranges spelled out in source terms. */
#pragma once

#include "model/machine/fall_through.h"

typedef enum {
    MOVE_LINE, /* The line ran, and made no branch. */
    MOVE_TAKEN,
    MOVE_NOT_TAKEN,
    MOVE_SWITCH,
    MOVE_JUMP,
    MOVE_CALL,
    MOVE_RETURN,
} MoveKind;

/* Instructions of one line, up to a branch if they have one. */
typedef struct {
    const Routine *routine;
    Position at;      /* Line 0 if they have none. */
    uint64_t address; /* Of the last. */
    MoveKind kind;
    const Routine *callee; /* Or null, as for a call out of the module. */
} Move;

/* Returns an array of Move. If the first range `is_head`, only its branch is taken from it. */
GArray *moves_of(const FallThroughRange *const *ranges, guint count, bool is_head);

/* Null if `moves` is null or empty. */
const Move *last_move(const GArray *moves);
