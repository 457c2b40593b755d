#include "render/text/moves.h"

#include "render/words.h"

#include <inttypes.h>

enum { WIDEST_TEXT = 80, LONGEST_REPEAT = 64 };

/* Consecutive moves on one line, up to a call or a return. */
typedef struct {
    const Move *last;
    guint taken, fallen; /* Of its conditional jumps. */
} Row;

char *move_place(const Move *move)
{
    g_autofree char *offset = move->at.line ? NULL : routine_offset_text(move->routine, move->address);
    return offset ? printable(offset) : place_text(move->at);
}

char *move_source(const Move *move, LineText *text)
{
    const char *line = text(move->at);
    g_autofree char *trimmed = g_strstrip(g_strdup(line ? line : ""));
    return printable_within(trimmed, WIDEST_TEXT);
}

static bool are_in_one_place(const Move *left, const Move *right)
{
    return left->routine == right->routine && is_same_line(left->at, right->at) &&
           (left->at.line || left->address == right->address);
}

static bool is_straight(const Move *move)
{
    return move->kind == MOVE_LINE || move->kind == MOVE_NOT_TAKEN;
}

/* The scheduler weaves lines together. Within straight code, one that makes no branch is shown only the first time. */
static bool adds_nothing(const GArray *moves, guint index)
{
    const Move *all = (const Move *)moves->data;
    if (all[index].kind != MOVE_LINE || index + 1 == moves->len)
        return false;
    for (guint back = 1; back <= index && back < LONGEST_REPEAT && is_straight(&all[index - back]); back++)
        if (are_in_one_place(&all[index - back], &all[index]))
            return true;
    return false;
}

static GArray *rows_of(const GArray *moves)
{
    GArray *rows = g_array_new(false, true, sizeof(Row));
    Row *row = NULL;
    for (guint i = 0; i < moves->len; i++) {
        const Move *move = &g_array_index(moves, Move, i);
        if (adds_nothing(moves, i))
            continue;
        const bool follows = row && are_in_one_place(row->last, move) && move->address > row->last->address &&
                             row->last->kind != MOVE_CALL;
        g_array_set_size(rows, rows->len + !follows);
        row = &g_array_index(rows, Row, rows->len - 1);
        row->last = move;
        row->taken += move->kind == MOVE_TAKEN;
        row->fallen += move->kind == MOVE_NOT_TAKEN;
    }
    return rows;
}

static bool rows_equal(const Row *left, const Row *right)
{
    return left->last->address == right->last->address && left->last->routine == right->last->routine &&
           left->taken == right->taken && left->fallen == right->fallen;
}

/* How many more times the rows from `first` come straight after themselves, at the period that saves most. */
static guint repeats_at(const GArray *rows, guint first, guint *period)
{
    const Row *all = (const Row *)rows->data;
    guint best = 0;
    *period = 1;
    for (guint length = 1; length <= LONGEST_REPEAT; length++) {
        guint same = 0;
        while (first + length + same < rows->len && rows_equal(&all[first + same], &all[first + length + same]))
            same++;
        if (same / length * length > MAX(best * *period, 1)) {
            best = same / length;
            *period = length;
        }
    }
    return best;
}

static char *note_on(const Row *row)
{
    const Move *move = row->last;
    if (move->callee)
        return g_strconcat("calls ", move->callee->short_name, NULL);
    if (move->kind == MOVE_CALL)
        return g_strdup("calls out");
    if (move->kind == MOVE_RETURN)
        return g_strconcat("returns from ", move->routine->short_name, NULL);
    return g_strdup(move->kind == MOVE_SWITCH ? "jumps by table"
                    : row->taken              ? "jumps"
                    : row->fallen             ? "falls through"
                                              : "");
}

static char *row_text(const Console *console, const Row *row, LineText *text, int place_width)
{
    g_autofree char *place = move_place(row->last), *note = note_on(row), *safe = printable_within(note, WIDEST_TEXT);
    g_autofree char *line = move_source(row->last, text);
    return g_strchomp(g_strdup_printf("  %s%s%s%*s  %s%s%s%s%s", console->accent, place, console->plain,
                                      place_width - (int)g_utf8_strlen(place, -1), "", line, *line ? "   " : "",
                                      console->faint, safe, console->plain));
}

void moves_print(const Console *console, const GArray *moves, LineText *text, guint most)
{
    g_autoptr(GArray) rows = rows_of(moves);
    int place_width = 0;
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *place = move_place(g_array_index(rows, Row, i).last);
        place_width = MAX(place_width, (int)g_utf8_strlen(place, -1));
    }
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0, period = 0; i < rows->len;) {
        const guint repeats = repeats_at(rows, i, &period);
        for (guint j = i; j < i + period; j++)
            g_ptr_array_add(lines, row_text(console, &g_array_index(rows, Row, j), text, place_width));
        g_autofree char *length = counted(period, "line"), *times = counted(repeats, "more time");
        if (repeats)
            g_ptr_array_add(lines, g_strdup_printf("  %s… the last %s, %s%s", console->faint,
                                                   period > 1 ? length : "line", times, console->plain));
        i += period * (repeats + 1);
    }
    const guint first = lines->len - MIN(lines->len, most);
    if (first)
        fprintf(console->stream, "  %s… %u earlier; --all shows them%s\n", console->faint, first, console->plain);
    for (guint i = first; i < lines->len; i++)
        fprintf(console->stream, "%s\n", (const char *)lines->pdata[i]);
}
