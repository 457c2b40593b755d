#include "analysis/trace/folding.h"

/* The newer half, which stays when the window is full, has room for a repeat and its next turn. */
enum { WINDOW = 4 * LONGEST_REPEAT + 8 };

/* Where a live call began, or a recent turn of one of its loops. Places count items from the thread's first. */
typedef struct {
    uint64_t place;
    NodeId loop; /* Its start; NO_NODE for a call. */
} RepeatStart;

struct Folding {
    void (*show)(void *context, const FoldedItem *item);
    void *context;
    GArray *starts; /* In order of place. */
    uint64_t shown; /* The place of items[0]. */
    size_t count;
    FoldedItem items[WINDOW + 1]; /* Folding two items takes three. */
};

Folding *folding_new(void (*show)(void *context, const FoldedItem *item), void *context)
{
    Folding *folding = g_malloc(sizeof *folding);
    folding->show = show;
    folding->context = context;
    folding->starts = g_array_new(false, false, sizeof(RepeatStart));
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
    g_array_unref(folding->starts);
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

static uint64_t next_place(const Folding *folding)
{
    return folding->shown + folding->count;
}

static RepeatStart *last_mark(const Folding *folding)
{
    return folding->starts->len ? &g_array_index(folding->starts, RepeatStart, folding->starts->len - 1) : NULL;
}

static void drop_marks_after(Folding *folding, uint64_t place)
{
    while (last_mark(folding) && last_mark(folding)->place > place)
        g_array_set_size(folding->starts, folding->starts->len - 1);
}

/* Folds the items from `place` on into those just before them. Returns false if they are not the same. */
static bool fold_from(Folding *folding, uint64_t place, RepeatUnit unit, const Event *cause)
{
    if (place < folding->shown)
        return false;
    const size_t start = place - folding->shown, length = folding->count - start;
    FoldedItem *latest = folding->items + start;
    FoldedItem *repeat = start >= length + 2 && latest[-1].kind == ITEM_REPEAT_END ? latest - length - 2 : NULL;
    if (repeat && repeat->kind == ITEM_REPEAT && are_same(repeat + 1, latest, length)) {
        repeat->times++;
        folding->count = start;
        drop_marks_after(folding, place);
        return true;
    }
    if (start < length || !are_same(latest - length, latest, length))
        return false;
    repeat = latest - length;
    memmove(repeat + 1, repeat, length * sizeof *repeat);
    *repeat = (FoldedItem){ITEM_REPEAT, unit, cause, 2};
    repeat[length + 1] = (FoldedItem){.kind = ITEM_REPEAT_END};
    folding->count = start + 2;
    drop_marks_after(folding, place - length);
    return true;
}

/* The index of the first mark after the current call's own. */
static guint first_loop_mark(const Folding *folding)
{
    guint first = folding->starts->len;
    while (first && g_array_index(folding->starts, RepeatStart, first - 1).loop != NO_NODE)
        first--;
    return first;
}

/*
 * When a loop turns, those that start later in the source are over, and their marks would give folds that straddle
 * its turns. Its own oldest mark goes too, if it has many.
 */
static void forget_marks(Folding *folding, const Function *function, NodeId loop)
{
    const Position outer = function->steps[loop].at;
    for (guint i = folding->starts->len, first = first_loop_mark(folding), own = 0; i-- > first;) {
        const NodeId other = g_array_index(folding->starts, RepeatStart, i).loop;
        const Position at = function->steps[other].at;
        if (other == loop ? ++own > LONGEST_CYCLE
                          : at.line > outer.line || (at.line == outer.line && at.column > outer.column))
            g_array_remove_index(folding->starts, i);
    }
}

/* Nothing marks the start of a loop's first turn, but the second turn's length says where it would be. */
static void fold_turns(Folding *folding, const Event *turn, NodeId loop)
{
    RepeatUnit unit = REPEAT_OF_TURNS;
    for (guint i = folding->starts->len, first = first_loop_mark(folding); i-- > first;) {
        const RepeatStart start = g_array_index(folding->starts, RepeatStart, i);
        if (start.loop != loop)
            continue;
        if (start.place + 1 == next_place(folding)) {
            folding->count--; /* The turn has nothing in it to show. */
            return;
        }
        if (fold_from(folding, start.place, unit, turn))
            return;
        unit = REPEAT_OF_CYCLES;
    }
}

static void end_turn(Folding *folding, const Event *turn)
{
    const NodeId loop = turn->function->steps[turn->node].next;
    forget_marks(folding, turn->function, loop);
    fold_turns(folding, turn, loop);
    const RepeatStart *last = last_mark(folding), next = {next_place(folding), loop};
    if (!last || last->place != next.place || last->loop != loop)
        g_array_append_val(folding->starts, next);
}

static void end_call(Folding *folding)
{
    const guint count = first_loop_mark(folding);
    const uint64_t start = count ? g_array_index(folding->starts, RepeatStart, count - 1).place : 0;
    g_array_set_size(folding->starts, count ? count - 1 : 0);
    const Event *call = count && start >= folding->shown ? folding->items[start - folding->shown].event : NULL;
    if (call && call->kind == EVENT_CALL)
        fold_from(folding, start, REPEAT_OF_CALLS, call);
}

void folding_add(Folding *folding, const Event *event)
{
    if (folding->count >= WINDOW)
        show_oldest(folding, WINDOW / 2);
    const uint64_t place = next_place(folding);
    folding->items[folding->count++] = (FoldedItem){ITEM_EVENT, .event = event};
    if (event_is_in(event, EVENTS_PUSHING))
        g_array_append_vals(folding->starts, &(RepeatStart){place, NO_NODE}, 1);
    else if (event_is_in(event, EVENTS_POPPING))
        end_call(folding);
    else if (event->kind == EVENT_TURN)
        end_turn(folding, event);
    else if (event->kind == EVENT_LIBRARY_CALL)
        fold_from(folding, place, REPEAT_OF_CALLS, event);
}
