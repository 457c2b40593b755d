#include "format/trace/memory_stream.h"

#include "abi/memory.h"

enum { BATCH = 256 };

typedef struct {
    const GArray *pages;
    MemoryHint hints[MEMORY_HINTS], *last;
    uint64_t ticks, size; /* From notes, for the next event. */
    MemorySink *sink;
    void *context;
    size_t count;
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

static const MemorySite *site_of(const Decoder *decoder, const uint8_t *head)
{
    const uint64_t index = digits_read(head, MEMORY_INDEX_DIGITS);
    const uint64_t page = digits_read(head + MEMORY_INDEX_DIGITS, MEMORY_PAGE_DIGITS);
    const Unit *unit = page < decoder->pages->len ? g_array_index(decoder->pages, FunctionPage, page).unit : NULL;
    return unit && unit->sites && index < unit->sites->len ? &g_array_index(unit->sites, MemorySite, index) : NULL;
}

static void pass_on(Decoder *decoder)
{
    decoder->sink(decoder->context, decoder->events, decoder->count);
    decoder->count = 0;
}

/* Takes the event that the hints foresee. */
static bool take_event(Decoder *decoder)
{
    const uint8_t *head = (const uint8_t *)&decoder->last->next;
    const MemorySite *site = decoder->last->site;
    if (!site)
        return false;
    const uint64_t cost = digits_read(head + MEMORY_HEAD_BYTES - MEMORY_COST_DIGITS, MEMORY_COST_DIGITS);
    MemoryHint *hint = decoder->last = &decoder->hints[memory_hint_of(decoder->last->next)];
    hint->operand = (hint->operand + hint->stride) % (UINT64_C(1) << MEMORY_OPERAND_BITS);
    decoder->events[decoder->count++] =
        (MemoryEvent){site, hint->operand, site->size ? site->size : decoder->size, decoder->ticks + cost};
    decoder->ticks = decoder->size = 0;
    if (decoder->count == BATCH)
        pass_on(decoder);
    return true;
}

static void correct_hints(Decoder *decoder, const uint8_t *event)
{
    const unsigned shape = *event++ - 1U;
    if (shape & MEMORY_HAS_HEAD) {
        memcpy(&decoder->last->next, event, MEMORY_HEAD_BYTES);
        decoder->last->site = site_of(decoder, event);
        event += MEMORY_HEAD_BYTES;
    }
    const uint64_t folded = digits_read(event, shape & MEMORY_OPERAND_DIGITS);
    decoder->hints[memory_hint_of(decoder->last->next)].stride = folded >> 1 ^ -(folded & 1);
}

/* A thread may have died in its last event. */
static bool read_run(Decoder *decoder, TokenRun run)
{
    bool is_sound = !run.follows_gap;
    for (const uint8_t *at = run.bytes, *end = at + run.count; is_sound && at < end && *at;) {
        const unsigned length = memory_event_bytes(*at);
        if (length > end - at)
            break;
        is_sound = length > 0;
        if (*at <= MEMORY_LAST_EVENT)
            correct_hints(decoder, at);
        else if (length == NOTE_BYTES)
            read_note(decoder, at);
        for (int left = *at > MEMORY_LAST_RUN ? 0 : MAX(*at - MEMORY_LAST_EVENT, 1); left && is_sound; left--)
            is_sound = take_event(decoder);
        at += length;
    }
    pass_on(decoder);
    return is_sound;
}

bool memory_stream_read(const ThreadFiles *thread, MemorySink *sink, void *context, GError **error)
{
    g_autofree Decoder *decoder = g_new0(Decoder, 1);
    decoder->pages = thread->process->manifest.pages;
    decoder->last = decoder->hints;
    decoder->sink = sink;
    decoder->context = context;
    g_autoptr(GError) problem = NULL;
    for (TokenRun run; !problem && trace_stream_next(thread->stream, false, &run, &problem);)
        if (!read_run(decoder, run))
            fail(&problem, "%s: corrupt, or a part before it is missing", trace_stream_path(thread->stream));
    trace_stream_rewind(thread->stream);
    return !problem || fail(error, "%s", problem->message);
}
