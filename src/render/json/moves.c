#include "render/json/moves.h"

#include <inttypes.h>

Json *json_move(const Move *move)
{
    static const char *const names[] = {
        [MOVE_LINE] = "line", [MOVE_TAKEN] = "taken", [MOVE_NOT_TAKEN] = "not taken", [MOVE_SWITCH] = "switch",
        [MOVE_JUMP] = "jump", [MOVE_CALL] = "call",   [MOVE_RETURN] = "return"};
    Json *object = json_object_new_object();
    json_set(object, "function", json_text(move->routine->name));
    json_set_place(object, move->at);
    json_set(object, "address", json_take_text(g_strdup_printf("0x%" PRIx64, move->address)));
    json_set(object, "event", json_text(names[move->kind]));
    if (move->callee)
        json_set(object, "callee", json_text(move->callee->name));
    return object;
}

Json *json_moves(const GArray *moves)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < moves->len; i++)
        json_object_array_add(array, json_move(&g_array_index(moves, Move, i)));
    return array;
}
