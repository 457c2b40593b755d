#include "format/memory_stream.h"

#include "abi/memory.h"

enum { BATCH = 256 };

typedef struct {
    const GArray *pages;
    MemoryHint hints[MEMORY_HINTS], *last;
    uint64_t ticks, size; /* From notes, for the next event. */
    MemoryEvent events[BATCH];
} Decoder;

static void read_note(Decoder *decoder, const uint8_t *note)
{
    const uint64_t number = digits_read(note + 1 + SMALL_NUMBER_BYTES, LARGE_NUMBER_BYTES);
    if (*note == MEMORY_BEGIN)
        decoder->last = memset(decoder->hints, 0, sizeof decoder->hints);
    decoder->ticks += *note == MEMORY_TICKS ? number : 0;
    decoder->size = *note == MEMORY_SIZE ? number : decoder->size;
}

static const MemorySite *site_numbered(const Decoder *decoder, uint64_t site)
{
    const uint64_t digits = site >> MEMORY_INDEX_BITS, page = (digits >> 8) * DIGIT_FLAG + digits % 256;
    const uint64_t index = site % (1 << MEMORY_INDEX_BITS);
    const Unit *unit = page < decoder->pages->len ? g_array_index(decoder->pages, FunctionPage, page).unit : NULL;
    return unit && unit->sites && index < unit->sites->len ? &g_array_index(unit->sites, MemorySite, index) : NULL;
}

/* 0 for a byte that starts nothing. */
static unsigned length_of(uint8_t first)
{
    const unsigned shape = first - 1U;
    if (shape < MEMORY_LAST_EVENT)
        return 1 + (shape & MEMORY_HAS_SITE ? MEMORY_SITE_DIGITS : 0) +
               (shape & MEMORY_HAS_COST ? MEMORY_COST_DIGITS : 0) + (shape & MEMORY_OPERAND_DIGITS);
    const bool is_note = first == MEMORY_BEGIN || first == MEMORY_TICKS || first == MEMORY_SIZE || first == TOKEN_FORK;
    return is_note || first == TOKEN_PAD ? token_bytes(first) : 0;
}

static bool read_event(Decoder *decoder, const uint8_t *at, MemoryEvent *event)
{
    const unsigned shape = *at++ - 1U;
    if (shape & MEMORY_HAS_SITE) {
        decoder->last->next = digits_read(at, MEMORY_SITE_DIGITS);
        at += MEMORY_SITE_DIGITS;
    }
    const MemorySite *site = site_numbered(decoder, decoder->last->next);
    MemoryHint *hint = decoder->last = &decoder->hints[memory_hint_of(decoder->last->next)];
    if (shape & MEMORY_HAS_COST) {
        hint->cost = digits_read(at, MEMORY_COST_DIGITS);
        at += MEMORY_COST_DIGITS;
    }
    const uint64_t folded = digits_read(at, shape & MEMORY_OPERAND_DIGITS);
    hint->operand = (hint->operand + (folded >> 1 ^ -(folded & 1))) % (UINT64_C(1) << MEMORY_OPERAND_BITS);
    if (!site)
        return false;
    *event = (MemoryEvent){site, hint->operand, site->size ? site->size : decoder->size, decoder->ticks + hint->cost};
    decoder->ticks = decoder->size = 0;
    return true;
}

/* A thread may have died in its last event. */
static bool read_run(Decoder *decoder, TokenRun run, MemorySink *sink, void *context)
{
    size_t count = 0;
    bool is_sound = !run.follows_gap;
    for (const uint8_t *at = run.bytes, *end = at + run.count; is_sound && at < end && *at;) {
        const unsigned length = length_of(*at);
        if (length > end - at)
            break;
        if (length && *at <= MEMORY_LAST_EVENT)
            count += is_sound = read_event(decoder, at, &decoder->events[count]);
        else if (length == NOTE_BYTES)
            read_note(decoder, at);
        is_sound &= length > 0;
        at += length;
        if (count == BATCH) {
            sink(context, decoder->events, count);
            count = 0;
        }
    }
    sink(context, decoder->events, count);
    return is_sound;
}

bool memory_stream_read(const ThreadFiles *thread, MemorySink *sink, void *context, GError **error)
{
    g_autofree Decoder *decoder = g_new0(Decoder, 1);
    decoder->pages = thread->process->roster.pages;
    decoder->last = decoder->hints;
    g_autoptr(GError) problem = NULL;
    for (TokenRun run; !problem && trace_stream_next(thread->stream, false, &run, &problem);)
        if (!read_run(decoder, run, sink, context))
            fail(&problem, "%s: corrupt, or a part before it is missing", trace_stream_path(thread->stream));
    trace_stream_rewind(thread->stream);
    return !problem || fail(error, "%s", problem->message);
}
