#include "model/trace/stack.h"

#include "abi/tokens.h"

enum { FIRST_CAPACITY = 16, BATCH_EVENTS = 1024 };

CallStack call_stack_new(DecoderCache *cache, const TraceSink *sink, void *state, Counts *counts)
{
    CallStack stack = {cache,
                       g_new(DecoderFrame, FIRST_CAPACITY),
                       1,
                       FIRST_CAPACITY,
                       .sink = sink,
                       .state = state,
                       .batch = g_new(const Event *, BATCH_EVENTS + EVENTS_AT_ONCE),
                       .counts = counts,
                       .walked = g_ptr_array_new()};
    stack.frames[0] = (DecoderFrame){NO_DECODER_STATE, 0, 0};
    return stack;
}

void call_stack_clear(CallStack *stack)
{
    for (size_t i = 0; i < stack->finished.capacity; i++) {
        const PairEntry *entry = &stack->finished.entries[i];
        const Function *function = GSIZE_TO_POINTER(entry->first);
        if (function)
            g_array_append_vals(
                stack->counts,
                &(Count){
                    .function = function->key, .path = entry->second, .kind = COUNT_FINISHED, .count = entry->value},
                1);
    }
    for (guint i = 0; i < stack->walked->len; i++) {
        Transition *transition = stack->walked->pdata[i];
        for (uint32_t j = 0; j < transition->path_count; j++) {
            transition->paths[j].count = transition->times;
            g_array_append_val(stack->counts, transition->paths[j]);
        }
        transition->times = 0;
    }
    pair_table_clear(&stack->finished);
    g_ptr_array_unref(stack->walked);
    g_free(stack->frames);
    g_free((void *)stack->batch);
}

__attribute__((noinline)) static void push(CallStack *stack, const DecoderFrame *frames, size_t count)
{
    if (stack->count + count >= stack->capacity) {
        stack->capacity = 2 * (stack->count + count);
        stack->frames = g_renew(DecoderFrame, stack->frames, stack->capacity);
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

/* A transition's frames and events are as hard to predict as the program, so their usual numbers take no branch. */
static inline void play(CallStack *stack, const Transition *transition)
{
    if (G_LIKELY(transition->push_count <= 1 && stack->count + 1 < stack->capacity)) {
        stack->frames[stack->count] = *transition->pushed;
        stack->count += transition->push_count;
    } else {
        push(stack, transition->pushed, transition->push_count);
    }
    if (G_UNLIKELY(stack->batched + transition->event_count > BATCH_EVENTS)) {
        deliver(stack, transition->events, transition->event_count);
        return;
    }
    size_t done = 0;
    do {
        memcpy((void *)(stack->batch + stack->batched + done), (const void *)(transition->events + done),
               EVENTS_AT_ONCE * sizeof(void *));
        done += EVENTS_AT_ONCE;
    } while (done < transition->event_count);
    stack->batched += transition->event_count;
}

static inline void count_paths(CallStack *stack, Transition *transition, PathId sum, uint64_t times)
{
    if (transition->ends_path && transition->function)
        *pair_table_at(&stack->finished, (uintptr_t)transition->function, sum + transition->added) += times;
    if (transition->path_count && !transition->times)
        g_ptr_array_add(stack->walked, transition);
    transition->times += transition->path_count ? times : 0;
}

/* Only TOKEN_LEAVE ends a function that logged TOKEN_ENTER, and that is all it can do. */
__attribute__((always_inline)) static inline bool follow(CallStack *stack, CueKind kind, uint64_t number)
{
    for (bool is_taken = false; !is_taken;) {
        DecoderFrame *top = call_stack_top(stack);
        Transition *transition = transition_from(stack->cache, top->state, kind, number);
        const bool leaves = transition->returns && top->depth;
        if (!transition->fits || (leaves && (kind != CUE_BYTE || number != TOKEN_LEAVE)))
            return false;
        if (stack->counts)
            count_paths(stack, transition, top->sum, 1);
        top->sum = transition->ends_path ? transition->next_sum : top->sum + transition->added;
        top->state = transition->state;
        stack->depth = leaves ? top->depth - 1 : stack->depth;
        stack->count -= transition->returns;
        play(stack, transition);
        is_taken = transition->takes_cue || leaves;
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
        const DecoderFrame *top = call_stack_top(stack);
        Transition *turn = transition_from(stack->cache, top->state, CUE_BYTE, token);
        if (turn->fits && turn->takes_cue && turn->state == top->state && !turn->push_count && turn->ends_path &&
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
    const DecoderState state = call_stack_top(stack)->state;
    const Route *route = decoder_cache_linked_unit(stack->cache, state)->route;
    Event event = {.kind = kind, .callee = callee};
    if (kind != EVENT_GAP) {
        event.function = route_function(route, state_node(state));
        event.node = MIN(route_local(route, state_node(state)), event.function->graph->node_count - 1);
    }
    const Event *known = decoder_cache_event(stack->cache, event);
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

void call_stack_restore(CallStack *stack, const DecoderFrame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        push(stack, &frames[i], 1);
        call_stack_emit(stack, EVENT_INSIDE, NULL);
    }
}

bool call_stack_describe(const CallStack *stack, const DecoderFrame *decoder_frame, Frame *frame)
{
    const Route *route = decoder_cache_linked_unit(stack->cache, decoder_frame->state)->route;
    const Step *step = route_step(route, state_node(decoder_frame->state));
    if (step)
        *frame = (Frame){route->unit->id, route_function(route, state_node(decoder_frame->state))->key,
                         decoder_frame->sum, step->site, step->kind == STEP_ENTRY || !step_is_start(step->kind)};
    return step;
}

void call_stack_count_prefixes(const CallStack *stack, const DecoderFrame *frames, size_t count, CountKind kind)
{
    for (size_t i = 0; stack->counts && i < count; i++) {
        Frame frame;
        const Route *route = decoder_cache_linked_unit(stack->cache, frames[i].state)->route;
        if (!unit_holds(route->unit, HOLDS_ORDER) || !call_stack_describe(stack, &frames[i], &frame) || !frame.has_path)
            continue;
        /* A path that has reached its end is whole, though the edge from there has yet to be taken. */
        const bool is_whole =
            kind == COUNT_UNFINISHED && step_is_end(route_step(route, state_node(frames[i].state))->kind);
        const Count prefix = {.function = frame.function,
                              .path = frame.path,
                              .site = is_whole ? 0 : frame.site,
                              .kind = is_whole ? COUNT_FINISHED : kind,
                              .count = 1};
        g_array_append_val(stack->counts, prefix);
    }
    /* A program that jumps without end adds the same few again and again. */
    enum { MANY = 1 << 16 };
    if (stack->counts && stack->counts->len % MANY < count)
        counts_tidy(stack->counts);
}
