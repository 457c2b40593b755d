#include "trace/memory.h"

#include "abi/memory.h"
#include "spare.h"
#include "system.h"
#include "trace/stream.h"

#include <stdatomic.h>

#define OPERAND_MASK ((UINT64_C(1) << MEMORY_OPERAND_BITS) - 1)
#define DIGIT_FLAGS UINT64_C(0x8080808080808080)

enum { COST_LIMIT = 1 << MEMORY_COST_DIGITS * DIGIT_BITS, WIDEST_STORE = 16 };

static _Thread_local struct {
    MemoryHint *hints, *last;
    uint64_t depth;
    uintptr_t
        writer; /* The stack of the probe that is logging, or 0. What a signal handler does meanwhile is left out. */
} own __attribute__((tls_model("initial-exec")));

/* As digits_write, for all eight bytes of a word at once. Those past `count` are zero. */
static uint64_t digits_of(uint64_t number, unsigned count)
{
    number = (number & 0xfffffff) | (number & UINT64_C(0xfffffff0000000)) << 4;
    number = (number & UINT64_C(0x3fff00003fff)) | (number & UINT64_C(0xfffc0000fffc000)) << 2;
    number = (number & UINT64_C(0x7f007f007f007f)) | (number & UINT64_C(0x3f803f803f803f80)) << 1;
    return number | (DIGIT_FLAGS & ((UINT64_C(1) << 8 * count) - 1));
}

static uint8_t *put_digits(uint8_t *at, uint64_t number, unsigned count)
{
    const uint64_t digits = digits_of(number, count);
    __builtin_memcpy(at, &digits, sizeof digits);
    return at + count;
}

/* Returns its end. Zeros follow that, up to WIDEST_STORE bytes from its start. */
__attribute__((always_inline)) static inline uint8_t *encode(uint8_t *start, uint64_t site, uint64_t operand,
                                                             uint64_t cost)
{
    MemoryHint *hint = &own.hints[memory_hint_of(site)];
    const int64_t change =
        (int64_t)((operand - hint->operand) << (64 - MEMORY_OPERAND_BITS)) >> (64 - MEMORY_OPERAND_BITS);
    const uint64_t folded = (uint64_t)change << 1 ^ (uint64_t)(change >> 63);
    unsigned shape = (unsigned)(63 - __builtin_clzll(folded << 1 | 1) + DIGIT_BITS - 1) / DIGIT_BITS;
    uint8_t *at = start + 1;
    if (own.last->next != site) {
        own.last->next = site & OPERAND_MASK;
        at = put_digits(at, site, MEMORY_SITE_DIGITS);
        shape |= MEMORY_HAS_SITE;
    }
    if (hint->cost != cost) {
        hint->cost = (uint16_t)cost;
        at = put_digits(at, cost, MEMORY_COST_DIGITS);
        shape |= MEMORY_HAS_COST;
    }
    hint->operand = operand;
    own.last = hint;
    at = put_digits(at, folded, shape & MEMORY_OPERAND_DIGITS);
    *start = (uint8_t)(shape + 1);
    return at;
}

static uint64_t site_of(const TracePage *page, uint64_t index)
{
    const uint64_t number = (page->token >> 16 & (DIGIT_FLAG - 1)) | (page->token >> 24 & (DIGIT_FLAG - 1))
                                                                         << DIGIT_BITS;
    return number << MEMORY_INDEX_BITS | index;
}

void memory_forget_hints(void)
{
    own.hints = NULL;
}

/* Hints belong to a thread's files, so a child of fork starts with none. */
static bool prepare(TracePage *page, bool must_begin)
{
    if (spare_is_resolving())
        return false;
    stream_number_page(page);
    bool is_new = false;
    own.hints = stream_scratch(MEMORY_HINTS * sizeof(MemoryHint), &is_new);
    if (own.hints && (is_new || must_begin)) {
        if (!is_new)
            zero_bytes(own.hints, MEMORY_HINTS * sizeof(MemoryHint));
        own.last = own.hints;
        stream_note((TokenKind)MEMORY_BEGIN, 0, 0);
    }
    return own.hints;
}

/* A writer that is no deeper in the stack than this has been left by longjmp. */
__attribute__((noinline, preserve_most)) static void log_slowly(TracePage *page, uint64_t index, uint64_t operand,
                                                                uint64_t cost, const uint64_t *size)
{
    uint8_t bytes[WIDEST_STORE];
    const bool was_abandoned = own.writer;
    if (own.writer > (uintptr_t)bytes + PAGE_BYTES / 8)
        return;
    own.writer = (uintptr_t)bytes;
    atomic_signal_fence(memory_order_seq_cst);
    if (prepare(page, was_abandoned)) {
        if (cost >= COST_LIMIT)
            stream_note((TokenKind)MEMORY_TICKS, 0, cost - cost % COST_LIMIT);
        if (size)
            stream_note((TokenKind)MEMORY_SIZE, 0, *size);
        stream_append(bytes, (size_t)(encode(bytes, site_of(page, index), operand, cost % COST_LIMIT) - bytes));
    }
    atomic_signal_fence(memory_order_seq_cst);
    own.writer = 0;
}

__attribute__((always_inline)) static inline void log_event(TracePage *page, uint64_t index, uint64_t operand,
                                                            uint64_t cost, const uint64_t *size)
{
    if (own.writer || !own.hints || !page->token || cost >= COST_LIMIT) {
        log_slowly(page, index, operand, cost, size);
        return;
    }
    own.writer = (uintptr_t)__builtin_frame_address(0);
    atomic_signal_fence(memory_order_seq_cst);
    uint8_t *at = footpath_trace.cursor;
    const bool has_room = !*at && !at[size ? NOTE_BYTES + WIDEST_STORE : WIDEST_STORE];
    if (has_room && size) {
        digits_write(at + 1, SMALL_NUMBER_BYTES, 0);
        digits_write(at + 1 + SMALL_NUMBER_BYTES, LARGE_NUMBER_BYTES, *size);
        *at = MEMORY_SIZE;
        at += NOTE_BYTES;
    }
    if (has_room)
        footpath_trace.cursor = encode(at, site_of(page, index), operand, cost);
    atomic_signal_fence(memory_order_seq_cst);
    own.writer = 0;
    if (!has_room)
        log_slowly(page, index, operand, cost, size);
}

void footpath_memory(TracePage *page, uint64_t index, uint64_t operand, uint64_t cost)
{
    log_event(page, index, operand, cost, NULL);
}

void footpath_memory_range(TracePage *page, uint64_t index, uint64_t address, uint64_t cost, uint64_t size)
{
    log_event(page, index, address, cost, &size);
}

uint64_t footpath_memory_enter(TracePage *page, uint64_t index)
{
    log_event(page, index, own.depth + 1, 0, NULL);
    return ++own.depth;
}

void footpath_memory_unwind(TracePage *page, uint64_t index, uint64_t depth, uint64_t cost, uint64_t depth_after)
{
    own.depth = depth_after;
    log_event(page, index, depth, cost, NULL);
}

uint64_t footpath_memory_extent(const char *first, const char *second, uint64_t most, uint64_t is_text)
{
    uint64_t count = 0;
    while (count < most && (!second || first[count] == second[count]) && (!is_text || first[count]))
        count++;
    return count + (count < most);
}
