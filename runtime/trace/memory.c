/* The memory mode's part of a thread's stream. */
#include "abi/memory.h"
#include "spare.h"
#include "system.h"
#include "trace/stream.h"

#include <signal.h>
#include <stdatomic.h>

#define DIGIT_FLAGS UINT64_C(0x8080808080808080)

enum {
    PAGE_SHIFT = 8 * MEMORY_INDEX_DIGITS,
    COST_SHIFT = PAGE_SHIFT + 8 * MEMORY_PAGE_DIGITS,
    COST_LIMIT = 1 << MEMORY_COST_DIGITS * DIGIT_BITS,
    UNBATCHED_EVENTS = 1 << 14
};

/* An event that has yet to be encoded, whose cost is not yet in digits. A note has its kind in place of the page. */
typedef struct {
    uint64_t head, operand;
} PendingEvent;

typedef struct {
    MemoryHint hints[MEMORY_HINTS], *last;
    PendingEvent waiting[MEMORY_BATCH];
    uint8_t encoded[(MEMORY_BATCH + 1) * (1 + NOTE_BYTES)];
} Scratch;

static _Thread_local struct {
    Scratch *scratch;
    PendingEvent *next, *end; /* Equal if no event may be added without more ado. */
    uint64_t depth;
    uint32_t slow_events; /* The first ones are not kept waiting, so that a short run that crashes loses none. */
    uintptr_t writer;     /* The stack of the probe that is logging, or 0. A signal handler meanwhile goes unlogged. */
} own __attribute__((tls_model("initial-exec")));

#define SEVEN(n) n, n, n, n, n, n, n
static const uint8_t digits_for_bits[] = {0, SEVEN(1), SEVEN(2), SEVEN(3), SEVEN(4), SEVEN(5), SEVEN(6), SEVEN(7)};

/* As digits_write, for all eight bytes of a word at once. */
static uint64_t digits_of(uint64_t number)
{
    number += (number & UINT64_C(0xfffffff0000000)) * 15;
    number += (number & UINT64_C(0xfffc0000fffc000)) * 3;
    number += number & UINT64_C(0x3f803f803f803f80);
    return number | DIGIT_FLAGS;
}

static void put_word(uint8_t *at, uint64_t word)
{
    __builtin_memcpy(at, &word, sizeof word);
}

/* These return their end, and leave rubbish after it. They have no branches, since none could be predicted. */
static uint8_t *encode_run(uint8_t *at, ptrdiff_t count)
{
    *at = (uint8_t)(MEMORY_LAST_EVENT + count);
    return at + (count != 0);
}

static uint8_t *encode_event(uint8_t *at, MemoryHint *hints, uint64_t head, bool has_head, uint64_t stride)
{
    const size_t number = memory_hint_of(head);
    const bool is_new = has_head & (hints[number].head != head), has_hint = has_head & !is_new;
    const int64_t change = (int64_t)(stride << (64 - MEMORY_OPERAND_BITS));
    const uint64_t folded = (uint64_t)(change >> (63 - MEMORY_OPERAND_BITS) ^ change >> 63);
    const uint8_t digits = digits_for_bits[63 ^ __builtin_clzll(folded << 1 | 1)];
    *at = (uint8_t)(1 + has_hint * (MEMORY_HAS_HINT - 1) + digits);
    put_word(at + 1, (number + (number & 0x3f80)) | DIGIT_FLAGS);
    if (__builtin_expect(is_new, false)) {
        hints[number].head = head;
        *at += MEMORY_HAS_HEAD;
        put_word(at + 1, (head + (head & UINT64_C(0x3f80) << COST_SHIFT)) | DIGIT_FLAGS);
        at += MEMORY_HEAD_BYTES;
    }
    at += 1 + has_hint * MEMORY_HINT_DIGITS;
    put_word(at, digits_of(folded));
    return at + digits;
}

static uint8_t *encode_note(uint8_t *at, PendingEvent note)
{
    *at = (uint8_t)(note.head >> PAGE_SHIFT);
    put_word(at + 1, DIGIT_FLAGS);
    digits_write(at + 1 + SMALL_NUMBER_BYTES, LARGE_NUMBER_BYTES, note.operand);
    return at + NOTE_BYTES;
}

/* Signals are blocked, since a handler could jump out of half an event. */
static void append_singly(const uint8_t *bytes, size_t count)
{
    const SignalSet signals = signals_block();
    for (size_t at = 0; at < count; at += memory_event_bytes(bytes[at]))
        stream_append(bytes + at, memory_event_bytes(bytes[at]));
    signals_restore(signals);
}

/* The first byte goes last, so a thread that is killed meanwhile leaves nothing half written. */
static void append_events(const uint8_t *bytes, size_t count)
{
    uint8_t *place = footpath2_trace.cursor;
    if (!count)
        return;
    if ((uintptr_t)place + count >= stream_limit()) {
        append_singly(bytes, count);
        return;
    }
    copy_bytes(place + 1, bytes + 1, count - 1);
    __atomic_store_n(place, *bytes, __ATOMIC_RELEASE);
    footpath2_trace.cursor = place + count;
}

/* A bit for each event of a group, the first one lowest. */
typedef struct {
    uint64_t any, of_heads;
} Surprises;

enum { GROUP = 64 };

/* Brings the hints up to date, and puts strides in place of operands. No branch, and no address, waits for a
 * comparison. */
static Surprises find_surprises(Scratch *scratch, PendingEvent *events, size_t count)
{
    MemoryHint *last = scratch->last;
    Surprises found = {0};
    for (uint64_t bit = 1; count--; events++, bit += bit) {
        const PendingEvent now = *events;
        if (__builtin_expect(!(now.head & DIGIT_FLAG), false)) {
            found.any |= bit;
            continue;
        }
        MemoryHint *hint = &scratch->hints[memory_hint_of(now.head)];
        const uint64_t stride = now.operand - hint->operand;
        found.of_heads |= bit & -(uint64_t)(last->next != now.head);
        found.any |= bit & -(uint64_t)(hint->stride != stride);
        last->next = now.head;
        hint->operand = now.operand;
        hint->stride = events->operand = stride;
        last = hint;
    }
    scratch->last = last;
    found.any |= found.of_heads;
    return found;
}

/* A whole batch at once keeps the encoder's state in registers, and the probes short. */
static void encode_waiting(void)
{
    Scratch *scratch = own.scratch;
    if (!scratch)
        return;
    const PendingEvent *end = own.next, *untold = scratch->waiting;
    uint8_t *at = scratch->encoded;
    own.next = scratch->waiting;
    for (PendingEvent *group = scratch->waiting; group < end; group += GROUP) {
        const Surprises found = find_surprises(scratch, group, (size_t)(end - group < GROUP ? end - group : GROUP));
        for (uint64_t rest = found.any; rest; rest &= rest - 1) {
            const PendingEvent *event = group + __builtin_ctzll(rest);
            at = encode_run(at, event - untold);
            untold = event + 1;
            at = __builtin_expect(!(event->head & DIGIT_FLAG), false)
                     ? encode_note(at, *event)
                     : encode_event(at, scratch->hints, event->head, found.of_heads & rest & -rest, event->operand);
        }
    }
    at = encode_run(at, end - untold);
    append_events(scratch->encoded, (size_t)(at - scratch->encoded));
}

static uint64_t page_digits(const TracePage *page)
{
    return page->token >> 16;
}

static uint64_t head_of(const TracePage *page, uint64_t index, uint64_t cost)
{
    return index | page_digits(page) << PAGE_SHIFT | cost << COST_SHIFT;
}

static void begin_writing(void)
{
    arch_store_stack_pointer(&own.writer);
}

static void end_writing(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    own.writer = 0;
}

static void flush(void)
{
    if (own.writer)
        return;
    begin_writing();
    encode_waiting();
    end_writing();
}

static void forget_scratch(void)
{
    own.scratch = NULL;
    own.next = own.end = NULL;
}

/* A jump out of append_events leaves all but the first byte of a batch. */
static void clear_leftovers(void)
{
    zero_bytes(own.scratch, sizeof(Scratch));
    if (stream_limit() > (uintptr_t)footpath2_trace.cursor)
        zero_bytes(footpath2_trace.cursor, stream_limit() - (uintptr_t)footpath2_trace.cursor);
}

static bool begin(void)
{
    static const ScratchUser user = {sizeof(Scratch), flush, forget_scratch};
    own.scratch = stream_scratch(&user);
    if (!own.scratch)
        return false;
    const SignalSet signals = signals_block();
    if (own.scratch->last)
        clear_leftovers();
    own.scratch->last = own.scratch->hints;
    own.next = own.scratch->waiting;
    own.end = own.next;
    stream_note((TokenKind)MEMORY_BEGIN, 0, 0);
    signals_restore(signals);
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

__attribute__((noinline)) KEEPS_REGISTERS static void log_slowly(TracePage *page, uint64_t index, uint64_t operand,
                                                                 uint64_t cost, const uint64_t *size)
{
    const uintptr_t stack = (uintptr_t)__builtin_frame_address(0), other = own.writer;
    if ((other && is_in_handler_over(other, stack)) || spare_is_resolving())
        return;
    begin_writing();
    stream_number_page(page);
    if ((own.scratch && !other) || begin()) {
        if (own.next + 3 > own.scratch->waiting + MEMORY_BATCH)
            encode_waiting();
        if (cost >= COST_LIMIT)
            *own.next++ = (PendingEvent){(uint64_t)MEMORY_TICKS << PAGE_SHIFT, cost - cost % COST_LIMIT};
        if (size)
            *own.next++ = (PendingEvent){(uint64_t)MEMORY_SIZE << PAGE_SHIFT, *size};
        *own.next++ = (PendingEvent){head_of(page, index, cost % COST_LIMIT), operand};
        if (own.slow_events < UNBATCHED_EVENTS) {
            own.slow_events++;
            encode_waiting();
        }
        own.end = own.scratch->waiting + (own.slow_events < UNBATCHED_EVENTS ? 0 : MEMORY_BATCH);
    }
    end_writing();
}

__attribute__((noinline)) KEEPS_REGISTERS static void log_unsized_slowly(TracePage *page, uint64_t index,
                                                                         uint64_t operand, uint64_t cost)
{
    log_slowly(page, index, operand, cost, NULL);
}

__attribute__((always_inline)) static inline bool log_quickly(const TracePage *page, uint64_t index, uint64_t operand,
                                                              uint64_t cost)
{
    if (__builtin_expect(own.writer || !page_digits(page) || cost >= COST_LIMIT, false))
        return false;
    const PendingEvent event = {head_of(page, index, cost), operand};
    begin_writing();
    PendingEvent *next = own.next;
    const bool has_room = next < own.end;
    if (__builtin_expect(has_room, true)) {
        *next = event;
        own.next = next + 1;
    }
    end_writing();
    return has_room;
}

void footpath2_memory(TracePage *page, uint64_t index, uint64_t operand, uint64_t cost)
{
    if (!log_quickly(page, index, operand, cost))
        log_unsized_slowly(page, index, operand, cost);
}

void footpath2_memory_range(TracePage *page, uint64_t index, uint64_t address, uint64_t cost, uint64_t size)
{
    log_slowly(page, index, address, cost, &size);
}

/* A frame is counted for as long as the log may have it open, so that a signal handler's is always deeper. */
uint64_t footpath2_memory_enter(TracePage *page, uint64_t index)
{
    const uint64_t depth = ++own.depth;
    if (!log_quickly(page, index, depth, 0))
        log_unsized_slowly(page, index, depth, 0);
    return depth;
}

void footpath2_memory_unwind(TracePage *page, uint64_t index, uint64_t depth, uint64_t cost, uint64_t depth_after)
{
    if (!log_quickly(page, index, depth, cost))
        log_unsized_slowly(page, index, depth, cost);
    own.depth = depth_after;
}

uint64_t footpath2_memory_extent(const char *first, const char *second, uint64_t most, uint64_t rule)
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
