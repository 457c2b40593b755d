#include "model/trace/replay.h"

#include "abi/tokens.h"
#include "model/trace/checkpoints.h"
#include "model/trace/listed_frames.h"
#include "model/trace/unwinding.h"

static void inheritance_free(Inheritance *inheritance)
{
    g_array_unref(inheritance->frames);
    g_free(inheritance);
}

GHashTable *inheritances_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)inheritance_free);
}

Replay *replay_new(CallStack stack, const ProcessManifest *manifest, GHashTable *inheritances)
{
    const Replay replay = {
        .stack = stack,
        .manifest = manifest,
        .inheritances = inheritances,
        .entries = g_array_new(false, true, sizeof(DecoderState)),
        .parked = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .frame_words = g_array_new(false, false, sizeof(uint64_t)),
    };
    return g_memdup2(&replay, sizeof replay);
}

void replay_free(Replay *replay)
{
    call_stack_clear(&replay->stack);
    g_array_unref(replay->entries);
    g_hash_table_unref(replay->parked);
    g_array_unref(replay->frame_words);
    g_free(replay);
}

static GArray *copy_frames(const CallStack *stack)
{
    return g_array_append_vals(g_array_new(false, false, sizeof(DecoderFrame)), stack->frames + 1,
                               (guint)stack->count - 1);
}

static void restore(Replay *replay, const GArray *frames, uint64_t depth)
{
    call_stack_restore(&replay->stack, (const DecoderFrame *)frames->data, frames->len);
    replay->stack.depth = depth;
}

void replay_inherit(Replay *replay, const Inheritance *inheritance)
{
    const GArray *frames = inheritance->frames;
    call_stack_count_prefixes(&replay->stack, (const DecoderFrame *)frames->data, frames->len, COUNT_INHERITED);
    restore(replay, frames, inheritance->depth);
}

void replay_lose(Replay *replay)
{
    if (replay->is_lost)
        return;
    replay->is_lost = true;
    call_stack_drop(&replay->stack, 1, EVENT_SUSPEND);
    call_stack_emit(&replay->stack, EVENT_GAP, NULL);
}

static bool enter(Replay *replay, uint32_t number)
{
    const ProcessManifest *manifest = replay->manifest;
    if (number / FUNCTIONS_IN_PAGE >= manifest->pages->len)
        return false;
    if (number >= replay->entries->len)
        g_array_set_size(replay->entries, number + 1);
    DecoderState *entry = &g_array_index(replay->entries, DecoderState, number);
    if (!*entry) {
        const FunctionPage *page = &g_array_index(manifest->pages, FunctionPage, number / FUNCTIONS_IN_PAGE);
        *entry = decoder_cache_entry(replay->stack.cache, manifest->units, page->unit,
                                     page->index * FUNCTIONS_IN_PAGE + number % FUNCTIONS_IN_PAGE);
    }
    return *entry != NO_DECODER_STATE && call_stack_follow(&replay->stack, CUE_ENTRY, *entry);
}

static bool follow_short_token(Replay *replay, const uint8_t *token)
{
    const uint32_t number = (uint32_t)digits_read(token + 1, SHORT_TOKEN_BYTES - 1);
    switch (*token) {
    case TOKEN_ENTER:
        return enter(replay, number);
    case TOKEN_CASE:
        return call_stack_follow(&replay->stack, CUE_CASE, number);
    case TOKEN_MAYBE_CALL:
        return call_stack_follow(&replay->stack, CUE_MAYBE_CALL, number);
    case TOKEN_PATH:
        return call_stack_follow(&replay->stack, CUE_PATH, number);
    default:
        return call_stack_repeat(&replay->stack, token[1], digits_read(token + 2, SHORT_TOKEN_BYTES - 2));
    }
}

static void park(Replay *replay, uint64_t name)
{
    CallStack *stack = &replay->stack;
    const GArray *overwritten = g_hash_table_lookup(replay->parked, GSIZE_TO_POINTER(name));
    if (overwritten)
        call_stack_count_prefixes(stack, (const DecoderFrame *)overwritten->data, overwritten->len, COUNT_UNFINISHED);
    g_hash_table_insert(replay->parked, GSIZE_TO_POINTER(name), copy_frames(stack));
    replay->last_parked = name;
    call_stack_drop(stack, 1, EVENT_SUSPEND);
    stack->depth = 0;
}

static bool unpark(Replay *replay, uint64_t name, uint64_t depth)
{
    const GArray *frames = g_hash_table_lookup(replay->parked, GSIZE_TO_POINTER(name));
    if (!frames)
        return false;
    call_stack_drop(&replay->stack, 1, EVENT_UNWIND);
    restore(replay, frames, depth);
    return g_hash_table_remove(replay->parked, GSIZE_TO_POINTER(name));
}

static bool resume(Replay *replay, NodeId node, uint64_t frame)
{
    CallStack *stack = &replay->stack;
    /* swapcontext can go to where getcontext was called. */
    if (stack->count == 1 && !unpark(replay, replay->last_parked, 0))
        return false;
    return unwind_and_resume(stack, node, frame);
}

static void save_for_child(Replay *replay, uint64_t name)
{
    CallStack *stack = &replay->stack;
    call_stack_flush(stack);
    const Inheritance inheritance = {copy_frames(stack), stack->depth,
                                     stack->state && stack->sink->fork ? stack->sink->fork(stack->state) : NULL};
    g_hash_table_insert(replay->inheritances, GSIZE_TO_POINTER(name), g_memdup2(&inheritance, sizeof inheritance));
}

/* A path's id counts from its start, so with those a thread cannot be moved on to where it was interrupted. */
static void interrupt(CallStack *stack, uint8_t checkpoint)
{
    const Route *route = decoder_cache_linked_unit(stack->cache, call_stack_top(stack)->state)->route;
    if (route && !route->values)
        follow_to_checkpoint(stack, checkpoint);
}

static bool follow_turn(CallStack *stack, const TurnPattern *pattern, uint64_t bits)
{
    if (!pattern->optional)
        return pattern->tokens[bits] && call_stack_follow(stack, CUE_BYTE, pattern->tokens[bits]);
    for (unsigned i = 0; i < MOST_TOKENS_IN_TURN && pattern->tokens[i]; i++) {
        const bool is_optional = pattern->optional >> i & 1;
        if ((!is_optional || bits & 1) && !call_stack_follow(stack, CUE_BYTE, pattern->tokens[i]))
            return false;
        bits >>= is_optional;
    }
    return true;
}

static bool follow_turns(CallStack *stack, const uint8_t *token)
{
    const uint64_t number = digits_read(token + 1, TURNS_BYTES - 1);
    const uint64_t index = number % MOST_PATTERNS, turns = number / MOST_PATTERNS;
    const Route *route = decoder_cache_linked_unit(stack->cache, call_stack_top(stack)->state)->route;
    if (!route || index >= route->unit->trace->patterns->len)
        return false;
    const TurnPattern *pattern = &g_array_index(route->unit->trace->patterns, TurnPattern, index);
    const int width = (int)turn_pattern_width(pattern);
    for (int shift = (int)g_bit_storage(turns) - 1 - width; width && shift >= 0; shift -= width)
        if (!follow_turn(stack, pattern, (turns >> shift) % (1U << width)))
            return false;
    return width;
}

static bool follow_note(Replay *replay, const uint8_t *token)
{
    CallStack *stack = &replay->stack;
    const uint64_t small = digits_read(token + 1, SMALL_NUMBER_BYTES);
    const uint64_t large = digits_read(token + 1 + SMALL_NUMBER_BYTES, LARGE_NUMBER_BYTES);
    switch (*token) {
    case TOKEN_LONG_PATH:
        return call_stack_follow(stack, CUE_PATH, large);
    case TOKEN_PATH_TO_CALL:
        return large <= UINT64_MAX >> MAYBE_CALL_BITS &&
               call_stack_follow(stack, CUE_MAYBE_CALL, large << MAYBE_CALL_BITS | small);
    case TOKEN_LONG_REPEAT:
        return small == ((Token)small | repeat_check(large)) && call_stack_repeat(stack, (Token)small, large);
    case TOKEN_RESUME:
        return resume(replay, (NodeId)small, large);
    case TOKEN_CLEANUP:
        unwind_to_cleanup(stack, large);
        return true;
    case TOKEN_CLEANUP_CALL:
        call_from_cleanup(stack, small);
        return true;
    case TOKEN_ABANDONED:
        return unwind_to(stack, large);
    case TOKEN_UNPARK:
        return unpark(replay, large, small);
    case TOKEN_PARK:
        park(replay, large);
        return true;
    case TOKEN_INTERRUPT:
        interrupt(stack, (uint8_t)small);
        return true;
    case TOKEN_FORK:
        save_for_child(replay, large);
        return true;
    default:
        return *token == TOKEN_FRAME_WORD || *token == TOKEN_FRAMES;
    }
}

/* The token that a list of frames follows may have been for a call. */
static void show_open_call(CallStack *stack)
{
    const DecoderState state = call_stack_top(stack)->state;
    const LinkedUnit *linked_unit = decoder_cache_linked_unit(stack->cache, state);
    const TracedCall *call = state & STATE_INSIDE ? route_call(linked_unit->route, state_node(state)) : NULL;
    if (call && linked_unit_lacks(linked_unit, call->name))
        call_stack_emit(stack, EVENT_LIBRARY_CALL, call->name);
}

static void look_for_frames(Replay *replay, const uint8_t *token)
{
    const uint64_t large =
        *token < TOKEN_LONG_PATH ? 0 : digits_read(token + 1 + SMALL_NUMBER_BYTES, LARGE_NUMBER_BYTES);
    if (*token == TOKEN_FRAMES) {
        g_autoptr(GArray) frames = listed_frames(replay->stack.cache, replay->manifest, replay->frame_words,
                                                 digits_read(token + 1, SMALL_NUMBER_BYTES), large);
        restore(replay, frames, large);
        replay->is_lost = false;
        show_open_call(&replay->stack);
    }
    if (*token == TOKEN_FRAME_WORD)
        g_array_append_val(replay->frame_words, large);
    else
        g_array_set_size(replay->frame_words, 0);
}

static bool follow_token(Replay *replay, const uint8_t *token)
{
    if (replay->is_lost) {
        look_for_frames(replay, token);
        return true;
    }
    return *token < TOKEN_ENTER    ? call_stack_follow(&replay->stack, CUE_BYTE, *token)
           : *token < TOKEN_TURNS  ? follow_short_token(replay, token)
           : *token == TOKEN_TURNS ? follow_turns(&replay->stack, token)
                                   : follow_note(replay, token);
}

static bool has_digits(const uint8_t *token, size_t size)
{
    bool has = true;
    for (size_t i = *token == TOKEN_REPEAT ? 2 : 1; i < size; i++)
        has &= token[i] >= DIGIT_FLAG;
    return has;
}

/* Interrupted code may finish a token in the padding before TOKEN_INTERRUPT. The checkpoint is then from before that
 * token.
 */
static bool is_stale_interrupt(const uint8_t *bytes, size_t at)
{
    return bytes[at] == TOKEN_INTERRUPT && (at < NOTE_BYTES || bytes[at - NOTE_BYTES] != TOKEN_PAD);
}

void replay_feed(Replay *replay, const uint8_t *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        done += replay->is_lost ? 0 : call_stack_follow_bytes(&replay->stack, bytes + done, count - done);
        if (done == count)
            break;
        const size_t size = token_bytes(bytes[done]);
        /* A thread may die in the middle of a note. */
        if (size > count - done)
            break;
        if (bytes[done] != TOKEN_PAD && !is_stale_interrupt(bytes, done) &&
            (!bytes[done] || !has_digits(bytes + done, size) || !follow_token(replay, bytes + done))) {
            replay->misfitted = true;
            replay_lose(replay);
        }
        done += size;
    }
    call_stack_flush(&replay->stack);
}

void replay_finish(Replay *replay, uint8_t checkpoint, GArray *frames)
{
    CallStack *stack = &replay->stack;
    follow_to_checkpoint(stack, checkpoint);
    call_stack_flush(stack);
    call_stack_count_prefixes(stack, stack->frames + 1, stack->count - 1, COUNT_UNFINISHED);
    for (size_t i = 1; i < stack->count; i++) {
        Frame frame;
        if (call_stack_describe(stack, &stack->frames[i], &frame))
            g_array_append_val(frames, frame);
    }
    g_autoptr(GList) contexts = g_hash_table_get_values(replay->parked);
    for (const GList *link = contexts; link; link = link->next) {
        const GArray *parked = link->data;
        call_stack_count_prefixes(stack, (const DecoderFrame *)parked->data, parked->len, COUNT_UNFINISHED);
    }
}
