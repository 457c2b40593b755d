/* Legs spelled out in source terms. */
#pragma once

#include "model/machine/legs.h"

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

/* Returns an array of Move. If the first leg `is_head`, only its branch is taken from it. */
GArray *trail_of(const Leg *const *legs, guint count, bool is_head);
