#include "model/machine/trail.h"

static MoveKind kind_of(const Leg *leg, uint32_t index)
{
    const Instruction *instruction = routine_instruction(leg->routine, index);
    if (index == leg->last && !leg->is_finished)
        return MOVE_LINE;
    switch ((Transfer)instruction->transfer) {
    case TRANSFER_CONDITIONAL:
        return index == leg->last && leg_jumps(leg) ? MOVE_TAKEN : MOVE_NOT_TAKEN;
    case TRANSFER_JUMP:
        return code_routine_at(leg->module->code, leg->to) != leg->routine ? MOVE_CALL
               : instruction->is_direct                                    ? MOVE_JUMP
                                                                           : MOVE_SWITCH;
    case TRANSFER_CALL:
        return MOVE_CALL;
    case TRANSFER_RETURN:
        return MOVE_RETURN;
    default:
        return MOVE_LINE;
    }
}

/* An instruction with no line goes with the one before it. */
static void add_instruction(GArray *moves, const Leg *leg, uint32_t index)
{
    Move move = {leg->routine, routine_position(leg->routine, index), routine_instruction(leg->routine, index)->address,
                 kind_of(leg, index), NULL};
    move.callee = move.kind == MOVE_CALL ? code_routine_at(leg->module->code, leg->to) : NULL;
    Move *last = moves->len ? &g_array_index(moves, Move, moves->len - 1) : NULL;
    const bool follows = last && last->routine == move.routine;
    move.at = follows && !move.at.line ? last->at : move.at;
    if (follows && last->kind == MOVE_LINE && (!last->at.line || is_same_line(last->at, move.at)))
        *last = move;
    else if (!follows || move.kind != MOVE_LINE || routine_instruction(leg->routine, index)->line || !move.at.line)
        g_array_append_val(moves, move);
}

GArray *trail_of(const Leg *const *legs, guint count, bool is_head)
{
    GArray *moves = g_array_new(false, false, sizeof(Move));
    for (guint i = 0; i < count; i++)
        for (uint32_t index = is_head && !i ? legs[i]->last : legs[i]->first;
             legs[i]->routine && index <= legs[i]->last; index++)
            add_instruction(moves, legs[i], index);
    return moves;
}
