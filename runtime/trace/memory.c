#include "trace/memory.h"

#include "abi/memory.h"
#include "spare.h"
#include "system.h"
#include "trace/stream.h"

#include <signal.h>
#include <stdatomic.h>

#define DIGIT_FLAGS UINT64_C(0x8080808080808080)

enum {
    COST_LIMIT = 1 << MEMORY_COST_DIGITS * DIGIT_BITS,
    COST_BITS = 16,
    WIDEST_STORE = 16,
    UNBATCHED_EVENTS = 1 << 14
};

/* An event that has yet to be encoded; or a note, whose kind is in place of the cost, above COST_LIMIT. */
typedef struct {
    uint64_t site_and_cost, operand;
} Waiting;

typedef struct {
    MemoryHint hints[MEMORY_HINTS], *last;
    Waiting waiting[MEMORY_BATCH];
} Scratch;

static _Thread_local struct {
    Scratch *scratch;
    Waiting *next, *end; /* Equal if no event may be added without more ado. */
    uint64_t depth;
    uint32_t slow_events; /* The first ones are not kept waiting, so that a short run that crashes loses none. */
    uintptr_t writer;     /* The stack of the probe that is logging, or 0. A signal handler meanwhile goes unlogged. */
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
static uint8_t *encode(uint8_t *start, Waiting event, MemoryHint *hint, MemoryHint *last)
{
    const uint64_t site = event.site_and_cost >> COST_BITS;
    const uint16_t cost = (uint16_t)event.site_and_cost;
    const int64_t change =
        (int64_t)((event.operand - hint->operand) << (64 - MEMORY_OPERAND_BITS)) >> (64 - MEMORY_OPERAND_BITS);
    const uint64_t folded = (uint64_t)change << 1 ^ (uint64_t)(change >> 63);
    hint->operand = event.operand;
    if (last->next == site && hint->cost == cost && folded < DIGIT_FLAG) {
        start[1] = (uint8_t)(folded ? folded | DIGIT_FLAG : 0);
        start[0] = 1 + (folded != 0);
        return start + 1 + (folded != 0);
    }
    const unsigned digits = (unsigned)(63 - __builtin_clzll(folded << 1 | 1) + DIGIT_BITS - 1) / DIGIT_BITS;
    unsigned shape = digits;
    uint8_t *at = start + 1;
    if (last->next != site) {
        last->next = site;
        at = put_digits(at, site, MEMORY_SITE_DIGITS);
        shape |= MEMORY_HAS_SITE;
    }
    if (hint->cost != cost) {
        hint->cost = cost;
        at = put_digits(at, cost, MEMORY_COST_DIGITS);
        shape |= MEMORY_HAS_COST;
    }
    *start = (uint8_t)(shape + 1);
    return put_digits(at, folded, digits);
}

/* A whole batch at once keeps the cursor in a register, and the probes short. */
static void encode_waiting(void)
{
    Scratch *scratch = own.scratch;
    if (!scratch)
        return;
    const Waiting *end = own.next;
    MemoryHint *last = scratch->last;
    uint8_t *at = footpath_trace.cursor, spare[WIDEST_STORE];
    uintptr_t limit = stream_limit();
    own.next = scratch->waiting;
    for (const Waiting *event = scratch->waiting; event < end; event++) {
        MemoryHint *hint = &scratch->hints[memory_hint_of(event->site_and_cost >> COST_BITS)];
        const bool is_note = event->site_and_cost & COST_LIMIT,
                   has_room = !is_note && (uintptr_t)at + WIDEST_STORE < limit;
        uint8_t *after = is_note ? spare : encode(has_room ? at : spare, *event, hint, last);
        last = is_note ? last : hint;
        if (has_room) {
            at = after;
            continue;
        }
        footpath_trace.cursor = at;
        if (is_note)
            stream_note((TokenKind)(uint8_t)event->site_and_cost, 0, event->operand);
        else
            stream_append(spare, (size_t)(after - spare));
        at = footpath_trace.cursor;
        limit = stream_limit();
    }
    footpath_trace.cursor = at;
    scratch->last = last;
}

static uint64_t site_of(const TracePage *page, uint64_t index)
{
    return (uint64_t)(page->token >> 16 & MEMORY_PAGE_DIGITS) << MEMORY_INDEX_BITS | index;
}

static void set_writer(uintptr_t stack)
{
    atomic_signal_fence(memory_order_seq_cst);
    own.writer = stack;
    atomic_signal_fence(memory_order_seq_cst);
}

void memory_flush(void)
{
    if (own.writer)
        return;
    set_writer((uintptr_t)__builtin_frame_address(0));
    encode_waiting();
    set_writer(0);
}

void memory_forget_scratch(void)
{
    own.scratch = NULL;
    own.next = own.end = NULL;
}

static bool begin(void)
{
    own.scratch = stream_scratch(sizeof(Scratch));
    if (!own.scratch)
        return false;
    if (own.scratch->last)
        zero_bytes(own.scratch, sizeof(Scratch));
    own.scratch->last = own.scratch->hints;
    own.next = own.scratch->waiting;
    own.end = own.next;
    stream_note((TokenKind)MEMORY_BEGIN, 0, 0);
    return true;
}

/* If not, the writer has been left by longjmp. */
static bool is_in_handler_over(uintptr_t writer, uintptr_t stack)
{
    enum { SMALLEST_SIGNAL_FRAME = 512 };
    stack_t alternate = {0};
    return writer > stack + SMALLEST_SIGNAL_FRAME ||
           (!SYSTEM(sigaltstack, NULL, &alternate) && alternate.ss_flags & SS_ONSTACK);
}

__attribute__((noinline, preserve_most)) static void log_slowly(TracePage *page, uint64_t index, uint64_t operand,
                                                                uint64_t cost, const uint64_t *size)
{
    const uintptr_t stack = (uintptr_t)__builtin_frame_address(0), other = own.writer;
    if ((other && is_in_handler_over(other, stack)) || spare_is_resolving())
        return;
    set_writer(stack);
    stream_number_page(page);
    if ((own.scratch && !other) || begin()) {
        if (own.next + 3 > own.scratch->waiting + MEMORY_BATCH)
            encode_waiting();
        if (cost >= COST_LIMIT)
            *own.next++ = (Waiting){COST_LIMIT | MEMORY_TICKS, cost - cost % COST_LIMIT};
        if (size)
            *own.next++ = (Waiting){COST_LIMIT | MEMORY_SIZE, *size};
        *own.next++ = (Waiting){site_of(page, index) << COST_BITS | cost % COST_LIMIT, operand};
        if (own.slow_events < UNBATCHED_EVENTS) {
            own.slow_events++;
            encode_waiting();
        }
        own.end = own.scratch->waiting + (own.slow_events < UNBATCHED_EVENTS ? 0 : MEMORY_BATCH);
    }
    set_writer(0);
}

__attribute__((always_inline)) static inline void log_event(TracePage *page, uint64_t index, uint64_t operand,
                                                            uint64_t cost)
{
    if (!own.writer && page->token && cost < COST_LIMIT) {
        set_writer((uintptr_t)__builtin_frame_address(0));
        Waiting *next = own.next;
        if (next < own.end) {
            *next = (Waiting){site_of(page, index) << COST_BITS | cost, operand};
            own.next = next + 1;
            set_writer(0);
            return;
        }
        set_writer(0);
    }
    log_slowly(page, index, operand, cost, NULL);
}

void footpath_memory(TracePage *page, uint64_t index, uint64_t operand, uint64_t cost)
{
    log_event(page, index, operand, cost);
}

void footpath_memory_range(TracePage *page, uint64_t index, uint64_t address, uint64_t cost, uint64_t size)
{
    log_slowly(page, index, address, cost, &size);
}

uint64_t footpath_memory_enter(TracePage *page, uint64_t index)
{
    log_event(page, index, own.depth + 1, 0);
    return ++own.depth;
}

void footpath_memory_unwind(TracePage *page, uint64_t index, uint64_t depth, uint64_t cost, uint64_t depth_after)
{
    own.depth = depth_after;
    log_event(page, index, depth, cost);
}

uint64_t footpath_memory_extent(const char *first, const char *second, uint64_t most, uint64_t rule)
{
    uint64_t count = 0;
    for (; count < most && (rule == EXTENT_OF_BYTES || first[count]); count++) {
        const bool is_folded =
            rule == EXTENT_OF_FOLDED_TEXT && (first[count] | ' ') >= 'a' && (first[count] | ' ') <= 'z';
        if (second && (first[count] ^ second[count]) & ~(is_folded ? ' ' : 0))
            break;
    }
    return count + (count < most);
}
