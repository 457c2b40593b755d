/* Paths through machine code, as JSON. */
#pragma once

#include "model/machine/moves.h"
#include "render/json/json.h"

Json *json_move(const Move *move);
Json *json_moves(const GArray *moves);
