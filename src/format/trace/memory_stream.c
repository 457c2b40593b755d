#include "format/trace/memory_stream.h"

#include "abi/memory.h"

enum { BATCH = 256 };

typedef struct {
    const GArray *pages;
    MemoryHint hints[MEMORY_HINTS], *last;
    const MemorySite *next_sites[MEMORY_HINTS]; /* By hint: that of its `next`. */
    uint64_t ticks, size;                       /* From notes, for the next event. */
    uint64_t depth;
    uint64_t operands[FARTHEST_BASE]; /* The last of each site that has just run, by its place in memory. */
    MemorySink *sink;
    void *context;
    size_t count;
    MemoryEvent events[BATCH];
} Decoder;

static void read_note(Decoder *decoder, const uint8_t *note)
{
    const uint64_t number = digits_read(note + 1 + SMALL_NUMBER_BYTES, LARGE_NUMBER_BYTES);
    if (*note == MEMORY_BEGIN) {
        decoder->last = memset(decoder->hints, 0, sizeof decoder->hints);
        memset((void *)decoder->next_sites, 0, sizeof decoder->next_sites);
    }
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

static uint64_t *operand_of(Decoder *decoder, const MemorySite *site)
{
    return &decoder->operands[(uintptr_t)site / sizeof *site % FARTHEST_BASE];
}

static void add_event(Decoder *decoder, const MemorySite *site, uint64_t operand, uint64_t cost)
{
    if (site->implication.is_of_leaf)
        operand = decoder->depth + 1;
    else if (site->kind >= SITE_ENTER && site->kind <= SITE_RESUME)
        decoder->depth = operand - (site->kind == SITE_RETURN);
    *operand_of(decoder, site) = operand;
    decoder->events[decoder->count++] = (MemoryEvent){site, operand, site->size ? site->size : decoder->size, cost};
    if (decoder->count == BATCH)
        pass_on(decoder);
}

/* Takes the event that the hints foresee, with those that it implies. */
static bool take_event(Decoder *decoder)
{
    const uint8_t *head = (const uint8_t *)&decoder->last->next;
    const MemorySite *site = decoder->next_sites[decoder->last - decoder->hints];
    if (!site)
        return false;
    const uint64_t cost = digits_read(head + MEMORY_HEAD_BYTES - MEMORY_COST_DIGITS, MEMORY_COST_DIGITS);
    MemoryHint *hint = decoder->last = &decoder->hints[memory_hint_of(decoder->last->next)];
    hint->operand = (hint->operand + hint->stride) % (UINT64_C(1) << MEMORY_OPERAND_BITS);
    if (site->implication.has_predecessor)
        add_event(decoder, site - 1, 0, 0);
    add_event(decoder, site, hint->operand, decoder->ticks + cost);
    decoder->ticks = decoder->size = 0;
    while (site->implication.has_follower) {
        const Implication *next = &(++site)->implication;
        add_event(decoder, site, *operand_of(decoder, site - next->base) + (uint64_t)next->offset, next->cost);
    }
    return true;
}

static void correct_hints(Decoder *decoder, const uint8_t *event)
{
    MemoryHint *last = decoder->last;
    const bool has_hint = memory_has_hint(*event);
    const unsigned shape = *event++ - (has_hint ? MEMORY_HAS_HINT : 1U);
    if (has_hint) {
        last->next = decoder->hints[digits_read(event, MEMORY_HINT_DIGITS)].head;
        event += MEMORY_HINT_DIGITS;
    } else if (shape & MEMORY_HAS_HEAD) {
        memcpy(&last->next, event, MEMORY_HEAD_BYTES);
        decoder->hints[memory_hint_of(last->next)].head = last->next;
        event += MEMORY_HEAD_BYTES;
    }
    if (has_hint || shape & MEMORY_HAS_HEAD)
        decoder->next_sites[last - decoder->hints] = site_of(decoder, (const uint8_t *)&last->next);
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
        const bool is_event = *at <= MEMORY_LAST_EVENT || memory_has_hint(*at);
        if (is_event)
            correct_hints(decoder, at);
        else if (length == NOTE_BYTES)
            read_note(decoder, at);
        for (int left = is_event ? 1 : *at > MEMORY_LAST_RUN ? 0 : *at - MEMORY_LAST_EVENT; left && is_sound; left--)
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
