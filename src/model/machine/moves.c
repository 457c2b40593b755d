#include "model/machine/moves.h"

static MoveKind kind_of(const FallThroughRange *range, uint32_t index)
{
    const Instruction *instruction = routine_instruction(range->routine, index);
    if (index == range->last && !range->is_finished)
        return MOVE_LINE;
    switch ((Transfer)instruction->transfer) {
    case TRANSFER_CONDITIONAL:
        return index == range->last && range_jumps(range) ? MOVE_TAKEN : MOVE_NOT_TAKEN;
    case TRANSFER_JUMP:
        return code_routine_at(range->module->code, range->to) != range->routine ? MOVE_CALL
               : instruction->is_direct                                          ? MOVE_JUMP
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
static void add_instruction(GArray *moves, const FallThroughRange *range, uint32_t index)
{
    Move move = {range->routine, routine_position(range->routine, index),
                 routine_instruction(range->routine, index)->address, kind_of(range, index), NULL};
    move.callee = move.kind == MOVE_CALL ? code_routine_at(range->module->code, range->to) : NULL;
    Move *last = moves->len ? &g_array_index(moves, Move, moves->len - 1) : NULL;
    const bool follows = last && last->routine == move.routine;
    move.at = follows && !move.at.line ? last->at : move.at;
    if (follows && last->kind == MOVE_LINE && (!last->at.line || is_same_line(last->at, move.at)))
        *last = move;
    else if (!follows || move.kind != MOVE_LINE || routine_instruction(range->routine, index)->line || !move.at.line)
        g_array_append_val(moves, move);
}

GArray *moves_of(const FallThroughRange *const *ranges, guint count, bool is_head)
{
    GArray *moves = g_array_new(false, false, sizeof(Move));
    for (guint i = 0; i < count; i++)
        for (uint32_t index = is_head && !i ? ranges[i]->last : ranges[i]->first;
             ranges[i]->routine && index <= ranges[i]->last; index++)
            add_instruction(moves, ranges[i], index);
    return moves;
}

const Move *last_move(const GArray *moves)
{
    return moves && moves->len ? &g_array_index(moves, Move, moves->len - 1) : NULL;
}
