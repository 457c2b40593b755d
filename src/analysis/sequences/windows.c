#include "analysis/sequences/windows.h"

/* The hash of some steps is their polynomial in this, so that of a window follows from those of two prefixes. */
#define BASE UINT64_C(0x9e3779b97f4a7c15)

enum {
    THREAD_SHIFT = 44,
    EVENTS_BREAKING = EVENT_BIT(EVENT_INSIDE) | EVENT_BIT(EVENT_SUSPEND) | EVENT_BIT(EVENT_GAP),
};

typedef enum { ROLE_UNKNOWN, ROLE_DECISION, ROLE_LINK, ROLE_BREAK, ROLE_NONE } Role;

/* What is known of an Event. */
typedef struct {
    uint64_t value;
    WindowSymbol symbol;
    uint8_t role;
    bool may_start;
} EventRole;

/* How far a thread has come. */
typedef struct {
    uint64_t hash, steps;
} WindowPrefix;

typedef struct {
    Windows *windows;
    WindowPrefix now;
    uint64_t origin, decision, last_break;                   /* Decisions' numbers. */
    uint64_t hashes[LONGEST_WINDOW], starts[LONGEST_WINDOW]; /* Rings of the WindowPrefix before each decision. */
    bool may_start[LONGEST_WINDOW];
    WindowSymbol ring[2 * MOST_WINDOW_STEPS]; /* Twice over, so that every window is in one piece. */
} Slider;

Windows *windows_new(guint length, const FunctionSet *starts)
{
    Windows *windows = g_new0(Windows, 1);
    windows->length = length;
    windows->starts = starts;
    windows->events = g_ptr_array_new_with_free_func(g_free);
    windows->symbols = g_hash_table_new(event_hash, events_equal);
    windows->meanings = g_array_new(false, true, sizeof(EventRole));
    for (size_t i = 0; i < G_N_ELEMENTS(windows->powers); i++)
        windows->powers[i] = i ? windows->powers[i - 1] * BASE : 1;
    return windows;
}

void windows_free(Windows *windows)
{
    g_hash_table_unref(windows->symbols);
    g_ptr_array_unref(windows->events);
    g_array_unref(windows->meanings);
    g_free(windows);
}

static WindowSymbol symbol_of(Windows *windows, const Event *event)
{
    Event *copy = g_hash_table_lookup(windows->symbols, event);
    if (!copy) {
        copy = g_memdup2(event, sizeof *event);
        copy->id = windows->events->len;
        g_ptr_array_add(windows->events, copy);
        g_hash_table_add(windows->symbols, copy);
    }
    return copy->id;
}

static Role role_of(const Event *event)
{
    if (event->kind == EVENT_DECISION)
        return event->function->steps[event->node].kind == STEP_DECISION ? ROLE_DECISION : ROLE_NONE;
    return event_is_in(event, EVENTS_BREAKING) ? ROLE_BREAK : ROLE_LINK;
}

G_GNUC_NO_INLINE static void learn(Windows *windows, const Event *event)
{
    const WindowSymbol symbol = symbol_of(windows, event);
    g_array_set_size(windows->meanings, MAX(windows->meanings->len, event->id + 1));
    g_array_index(windows->meanings, EventRole, event->id) =
        (EventRole){source_hash(&symbol, sizeof symbol), symbol, (uint8_t)role_of(event),
                    event->function && function_set_has(windows->starts, event->function)};
}

static EventRole meaning_of(Windows *windows, const Event *event)
{
    const GArray *meanings = windows->meanings;
    if (G_UNLIKELY(event->id >= meanings->len || !g_array_index(meanings, EventRole, event->id).role))
        learn(windows, event);
    return g_array_index(meanings, EventRole, event->id);
}

static inline WindowPrefix append(Slider *slider, WindowPrefix prefix, EventRole meaning)
{
    const size_t index = prefix.steps % MOST_WINDOW_STEPS;
    slider->ring[index] = slider->ring[index + MOST_WINDOW_STEPS] = meaning.symbol;
    return (WindowPrefix){prefix.hash * BASE + meaning.value, prefix.steps + 1};
}

static inline void decide(Slider *slider, WindowPrefix before, WindowPrefix after, bool may_start)
{
    Windows *windows = slider->windows;
    const uint64_t decision = ++slider->decision;
    slider->hashes[decision % LONGEST_WINDOW] = before.hash;
    slider->starts[decision % LONGEST_WINDOW] = before.steps;
    slider->may_start[decision % LONGEST_WINDOW] = may_start;
    const size_t first = (decision + 1 - windows->length) % LONGEST_WINDOW;
    const uint64_t start = slider->starts[first], count = after.steps - start;
    if (decision - slider->last_break < windows->length || count > MOST_WINDOW_STEPS || !slider->may_start[first])
        return;
    const Window window = {after.hash - slider->hashes[first] * windows->powers[count], decision,
                           &slider->ring[start % MOST_WINDOW_STEPS], (uint32_t)count};
    windows->visit(windows->context, &window);
}

static bool take(void *state, const Event *const *events, size_t count)
{
    Slider *slider = state;
    WindowPrefix now = slider->now;
    for (size_t i = 0; i < count; i++) {
        const EventRole meaning = meaning_of(slider->windows, events[i]);
        const WindowPrefix before = now;
        if (meaning.role == ROLE_DECISION || meaning.role == ROLE_LINK)
            now = append(slider, now, meaning);
        if (meaning.role == ROLE_DECISION)
            decide(slider, before, now, meaning.may_start);
        else if (meaning.role == ROLE_BREAK)
            slider->last_break = slider->decision;
    }
    slider->now = now;
    return true;
}

static void *begin(void *context, const TracedThread *thread, void *inherited G_GNUC_UNUSED)
{
    Slider *slider = g_new0(Slider, 1);
    slider->windows = context;
    slider->origin = slider->decision = slider->last_break = (uint64_t)thread->number << THREAD_SHIFT;
    return slider;
}

static void end(void *state, TraceEnd how G_GNUC_UNUSED)
{
    Slider *slider = state;
    slider->windows->decisions += slider->decision - slider->origin;
    g_free(slider);
}

TraceSink windows_sink(Windows *windows, WindowVisitor *visit, void *context)
{
    g_array_set_size(windows->meanings, 0);
    windows->decisions = 0;
    windows->visit = visit;
    windows->context = context;
    const unsigned wanted =
        EVENTS_PUSHING | EVENTS_POPPING | EVENTS_BREAKING | EVENT_BIT(EVENT_DECISION) | EVENT_BIT(EVENT_TURN);
    return (TraceSink){wanted, windows, begin, take, NULL, end};
}
