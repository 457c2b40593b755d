/* Paths through machine code, as the lines that they ran. */
#pragma once

#include "model/machine/moves.h"
#include "render/text/console.h"

/* Gives a line's text, or null. */
typedef const char *LineText(Position at);

/* "src/lexer.c:88", or "main+0x1c"; for g_free. */
char *move_place(const Move *move);

/* Its line's text, trimmed and cut to fit a row; or empty. For g_free. */
char *move_source(const Move *move, LineText *text);

/* A row for each line, with repeats folded. Past `most` rows, the earliest are left out. */
void moves_print(const Console *console, const GArray *moves, LineText *text, guint most);
