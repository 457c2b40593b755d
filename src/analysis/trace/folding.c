#include "analysis/trace/folding.h"

/* The newer half, which stays when the window is full, has room for a repeat and its next turn. */
enum { WINDOW = 4 * LONGEST_REPEAT + 8 };

/* Where a live call began, or the current turn of one of its loops. Places count items from the thread's first. */
typedef struct {
    uint64_t place;
    NodeId loop; /* Its start; NO_NODE for a call. */
} Mark;

struct Folding {
    void (*show)(void *context, const FoldedItem *item);
    void *context;
    GArray *marks;  /* In order of place. */
    uint64_t shown; /* The place of items[0]. */
    size_t count;
    FoldedItem items[WINDOW + 1]; /* Folding two items takes three. */
};

Folding *folding_new(void (*show)(void *context, const FoldedItem *item), void *context)
{
    Folding *folding = g_malloc(sizeof *folding);
    folding->show = show;
    folding->context = context;
    folding->marks = g_array_new(false, false, sizeof(Mark));
    folding->shown = folding->count = 0;
    return folding;
}

/* It goes on to the end of any repeat that it has begun, whose count is then final. */
static void show_oldest(Folding *folding, size_t fewest)
{
    size_t done = 0;
    for (size_t open = 0; done < fewest || open; done++) {
        const FoldedItem *item = &folding->items[done];
        open += item->kind == ITEM_REPEAT;
        open -= item->kind == ITEM_REPEAT_END;
        folding->show(folding->context, item);
    }
    folding->shown += done;
    folding->count -= done;
    memmove(folding->items, folding->items + done, folding->count * sizeof *folding->items);
}

void folding_finish(Folding *folding)
{
    show_oldest(folding, folding->count);
    g_array_unref(folding->marks);
    g_free(folding);
}

static bool are_calls_from_one_line(const Event *left, const Event *right)
{
    if (left->kind != right->kind || !event_is_in(left, EVENT_BIT(EVENT_CALL) | EVENT_BIT(EVENT_LIBRARY_CALL)) ||
        left->function != right->function || left->callee != right->callee || left->caller != right->caller)
        return false;
    const Position first = event_position(left), second = event_position(right);
    return first.line == second.line && first.file == second.file;
}

static bool are_same(const FoldedItem *left, const FoldedItem *right, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (left[i].kind != right[i].kind || left[i].times != right[i].times ||
            (left[i].event != right[i].event && !are_calls_from_one_line(left[i].event, right[i].event)))
            return false;
    return true;
}

static Mark *last_mark(const Folding *folding)
{
    return folding->marks->len ? &g_array_index(folding->marks, Mark, folding->marks->len - 1) : NULL;
}

static void drop_marks_after(Folding *folding, uint64_t place)
{
    while (last_mark(folding) && last_mark(folding)->place > place)
        g_array_set_size(folding->marks, folding->marks->len - 1);
}

/* Folds the items from `place` on into those just before them, if they are the same. */
static void fold_from(Folding *folding, uint64_t place, const Event *cause)
{
    if (place < folding->shown)
        return;
    const size_t start = place - folding->shown, length = folding->count - start;
    FoldedItem *latest = folding->items + start;
    FoldedItem *repeat = start >= length + 2 && latest[-1].kind == ITEM_REPEAT_END ? latest - length - 2 : NULL;
    if (repeat && repeat->kind == ITEM_REPEAT && are_same(repeat + 1, latest, length)) {
        repeat->times++;
        folding->count = start;
        drop_marks_after(folding, place);
    } else if (start >= length && are_same(latest - length, latest, length)) {
        repeat = latest - length;
        memmove(repeat + 1, repeat, length * sizeof *repeat);
        *repeat = (FoldedItem){ITEM_REPEAT, cause, 2};
        repeat[length + 1] = (FoldedItem){ITEM_REPEAT_END, NULL, 0};
        folding->count = start + 2;
        drop_marks_after(folding, place - length);
    }
}

/* Takes off the current call's mark for `loop`. Returns false if it has none. */
static bool take_mark(Folding *folding, NodeId loop, uint64_t *place)
{
    for (guint i = folding->marks->len; i--;) {
        const Mark mark = g_array_index(folding->marks, Mark, i);
        if (mark.loop == loop) {
            *place = mark.place;
            g_array_remove_index(folding->marks, i);
            return true;
        }
        if (mark.loop == NO_NODE)
            break;
    }
    return false;
}

/* When a loop turns, those that start later in the source are over. Their marks would give folds that straddle turns.
 */
static void forget_inner_loops(Folding *folding, const Function *function, NodeId loop)
{
    const Position outer = function->steps[loop].at;
    for (guint i = folding->marks->len; i-- && g_array_index(folding->marks, Mark, i).loop != NO_NODE;) {
        const Position at = function->steps[g_array_index(folding->marks, Mark, i).loop].at;
        if (at.line > outer.line || (at.line == outer.line && at.column > outer.column))
            g_array_remove_index(folding->marks, i);
    }
}

/* Nothing marks the start of a loop's first turn, but the second turn's length says where it would be. */
static void end_turn(Folding *folding, const Event *turn)
{
    const NodeId loop = turn->function->steps[turn->node].next;
    forget_inner_loops(folding, turn->function, loop);
    uint64_t start = 0;
    if (take_mark(folding, loop, &start)) {
        if (start + 1 == folding->shown + folding->count)
            folding->count--; /* A turn with nothing in it to show. */
        else
            fold_from(folding, start, turn);
    }
    g_array_append_vals(folding->marks, &(Mark){folding->shown + folding->count, loop}, 1);
}

static void end_call(Folding *folding)
{
    uint64_t start = 0;
    if (!take_mark(folding, NO_NODE, &start))
        return;
    drop_marks_after(folding, start);
    if (start < folding->shown)
        return;
    const Event *call = folding->items[start - folding->shown].event;
    if (call->kind == EVENT_CALL)
        fold_from(folding, start, call);
}

void folding_add(Folding *folding, const Event *event)
{
    if (folding->count >= WINDOW)
        show_oldest(folding, WINDOW / 2);
    const uint64_t place = folding->shown + folding->count;
    folding->items[folding->count++] = (FoldedItem){ITEM_EVENT, event, 0};
    if (event_is_in(event, EVENTS_PUSHING))
        g_array_append_vals(folding->marks, &(Mark){place, NO_NODE}, 1);
    else if (event_is_in(event, EVENTS_POPPING))
        end_call(folding);
    else if (event->kind == EVENT_TURN)
        end_turn(folding, event);
    else if (event->kind == EVENT_LIBRARY_CALL)
        fold_from(folding, place, event);
}
