#include "model/trace/stack.h"

#include "abi/tokens.h"

enum { FIRST_CAPACITY = 16, BATCH_EVENTS = 1024 };

CallStack call_stack_new(Atlas *atlas, const TraceSink *sink, void *state, Counts *counts)
{
    CallStack stack = {atlas,
                       g_new(Activity, FIRST_CAPACITY),
                       1,
                       FIRST_CAPACITY,
                       .sink = sink,
                       .state = state,
                       .batch = g_new(const Event *, BATCH_EVENTS + EVENTS_AT_ONCE),
                       .counts = counts,
                       .walked = g_ptr_array_new()};
    stack.frames[0] = (Activity){NO_SPOT, 0, 0};
    return stack;
}

void call_stack_clear(CallStack *stack)
{
    for (size_t i = 0; i < stack->finished.capacity; i++) {
        const PairEntry *entry = &stack->finished.entries[i];
        const Function *function = GSIZE_TO_POINTER(entry->first);
        if (function)
            g_array_append_vals(stack->counts, &(Count){function->key, entry->second, 0, COUNT_FINISHED, entry->value},
                                1);
    }
    for (guint i = 0; i < stack->walked->len; i++) {
        Stretch *stretch = stack->walked->pdata[i];
        for (uint32_t j = 0; j < stretch->path_count; j++) {
            stretch->paths[j].count = stretch->times;
            g_array_append_val(stack->counts, stretch->paths[j]);
        }
        stretch->times = 0;
    }
    pair_table_clear(&stack->finished);
    g_ptr_array_unref(stack->walked);
    g_free(stack->frames);
    g_free((void *)stack->batch);
}

__attribute__((noinline)) static void push(CallStack *stack, const Activity *frames, size_t count)
{
    if (stack->count + count >= stack->capacity) {
        stack->capacity = 2 * (stack->count + count);
        stack->frames = g_renew(Activity, stack->frames, stack->capacity);
    }
    memcpy(stack->frames + stack->count, frames, count * sizeof *frames);
    stack->count += count;
}

void call_stack_flush(CallStack *stack)
{
    if (stack->batched && stack->state && !stack->sink->take(stack->state, stack->batch, stack->batched))
        stack->state = NULL;
    stack->batched = 0;
}

__attribute__((noinline)) static void deliver(CallStack *stack, const Event *const *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (stack->batched >= BATCH_EVENTS)
            call_stack_flush(stack);
        stack->batch[stack->batched++] = events[i];
    }
}

/* A stretch's frames and events are as hard to predict as the program, so their usual numbers take no branch. */
static inline void play(CallStack *stack, const Stretch *stretch)
{
    if (G_LIKELY(stretch->push_count <= 1 && stack->count + 1 < stack->capacity)) {
        stack->frames[stack->count] = *stretch->pushed;
        stack->count += stretch->push_count;
    } else {
        push(stack, stretch->pushed, stretch->push_count);
    }
    if (G_UNLIKELY(stack->batched + stretch->event_count > BATCH_EVENTS)) {
        deliver(stack, stretch->events, stretch->event_count);
        return;
    }
    size_t done = 0;
    do {
        memcpy((void *)(stack->batch + stack->batched + done), (const void *)(stretch->events + done),
               EVENTS_AT_ONCE * sizeof(void *));
        done += EVENTS_AT_ONCE;
    } while (done < stretch->event_count);
    stack->batched += stretch->event_count;
}

static inline void count_paths(CallStack *stack, Stretch *stretch, PathId sum, uint64_t times)
{
    if (stretch->ends_path && stretch->function)
        *pair_table_at(&stack->finished, (uintptr_t)stretch->function, sum + stretch->added) += times;
    if (stretch->path_count && !stretch->times)
        g_ptr_array_add(stack->walked, stretch);
    stretch->times += stretch->path_count ? times : 0;
}

/* Only TOKEN_LEAVE ends a function that logged TOKEN_ENTER, and that is all it can do. */
__attribute__((always_inline)) static inline bool follow(CallStack *stack, CueKind kind, uint64_t number)
{
    for (bool is_taken = false; !is_taken;) {
        Activity *top = call_stack_top(stack);
        Stretch *stretch = stretch_from(stack->atlas, top->spot, kind, number);
        const bool leaves = stretch->returns && top->depth;
        if (!stretch->fits || (leaves && (kind != CUE_BYTE || number != TOKEN_LEAVE)))
            return false;
        if (stack->counts)
            count_paths(stack, stretch, top->sum, 1);
        top->sum = stretch->ends_path ? stretch->next_sum : top->sum + stretch->added;
        top->spot = stretch->spot;
        stack->depth = leaves ? top->depth - 1 : stack->depth;
        stack->count -= stretch->returns;
        play(stack, stretch);
        is_taken = stretch->takes_cue || leaves;
    }
    return true;
}

bool call_stack_follow(CallStack *stack, CueKind kind, uint64_t number)
{
    if (!follow(stack, kind, number))
        return false;
    if (kind == CUE_ENTRY)
        call_stack_top(stack)->depth = ++stack->depth;
    return true;
}

size_t call_stack_follow_bytes(CallStack *stack, const uint8_t *bytes, size_t count)
{
    size_t done = 0;
    while (done < count && bytes[done] && bytes[done] < TOKEN_ENTER && follow(stack, CUE_BYTE, bytes[done]))
        done++;
    return done;
}

bool call_stack_repeat(CallStack *stack, Token token, uint64_t times)
{
    for (; times; times--) {
        const Activity *top = call_stack_top(stack);
        Stretch *turn = stretch_from(stack->atlas, top->spot, CUE_BYTE, token);
        if (turn->fits && turn->takes_cue && turn->spot == top->spot && !turn->push_count && turn->ends_path &&
            turn->next_sum == top->sum) {
            if (stack->counts)
                count_paths(stack, turn, top->sum, times);
            for (; times && stack->state && turn->event_count; times--)
                play(stack, turn);
            return true;
        }
        if (!call_stack_follow(stack, CUE_BYTE, token))
            return false;
    }
    return true;
}

void call_stack_emit(CallStack *stack, EventKind kind, const char *callee)
{
    const Spot spot = call_stack_top(stack)->spot;
    const Route *route = atlas_region(stack->atlas, spot)->route;
    Event event = {.kind = kind, .callee = callee};
    if (kind != EVENT_GAP) {
        event.function = route_function(route, spot_node(spot));
        event.node = MIN(route_local(route, spot_node(spot)), event.function->graph->node_count - 1);
    }
    const Event *known = atlas_event(stack->atlas, event);
    deliver(stack, &known, known != NULL);
}

void call_stack_drop(CallStack *stack, size_t count, EventKind kind)
{
    for (; stack->count > count; stack->count--) {
        if (kind == EVENT_UNWIND)
            call_stack_count_prefixes(stack, call_stack_top(stack), 1, COUNT_UNFINISHED);
        call_stack_emit(stack, kind, NULL);
    }
}

void call_stack_restore(CallStack *stack, const Activity *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        push(stack, &frames[i], 1);
        call_stack_emit(stack, EVENT_INSIDE, NULL);
    }
}

bool call_stack_describe(const CallStack *stack, const Activity *activity, Frame *frame)
{
    const Route *route = atlas_region(stack->atlas, activity->spot)->route;
    const Step *step = route_step(route, spot_node(activity->spot));
    if (step)
        *frame = (Frame){route->unit->id, route_function(route, spot_node(activity->spot))->key, activity->sum,
                         step->site, step->kind == STEP_ENTRY || !step_is_start(step->kind)};
    return step;
}

void call_stack_count_prefixes(const CallStack *stack, const Activity *frames, size_t count, CountKind kind)
{
    for (size_t i = 0; stack->counts && i < count; i++) {
        Frame frame;
        const Route *route = atlas_region(stack->atlas, frames[i].spot)->route;
        if (unit_mode(route->unit) != MODE_TRACE || !call_stack_describe(stack, &frames[i], &frame) || !frame.has_path)
            continue;
        /* A path that has reached its end is whole, though the edge from there has yet to be taken. */
        const bool is_whole =
            kind == COUNT_UNFINISHED && step_is_end(route_step(route, spot_node(frames[i].spot))->kind);
        const Count prefix = {frame.function, frame.path, is_whole ? 0 : frame.site, is_whole ? COUNT_FINISHED : kind,
                              1};
        g_array_append_val(stack->counts, prefix);
    }
    /* A program that jumps without end adds the same few again and again. */
    enum { MANY = 1 << 16 };
    if (stack->counts && stack->counts->len % MANY < count)
        counts_tidy(stack->counts);
}
