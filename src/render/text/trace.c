#include "render/text/trace.h"

#include "analysis/trace/folding.h"
#include "render/event_text.h"
#include "render/words.h"

enum { PLACE_WIDTH = 20, LEVEL_WIDTH = 2, WIDEST_CONDITION = 80, MOST_LEVELS = 20, SHIFT = 10, MOST_OUTER_FRAMES = 8 };

typedef struct {
    const Console *console;
    TraceTextStyle style;
    EventTextCache places, words;
    bool has_written;
} TextTrace;

typedef struct {
    TextTrace *output;
    Folding *folding;  /* Null if nothing is folded. */
    GString *margin;   /* LEVEL_WIDTH characters for each open frame or repeat. */
    size_t hidden;     /* The levels that have been shifted out to the left. */
    const Event *call; /* Held back, since it shares a line with its return if that comes next. */
} TraceListing;

const char *trace_end_text(TraceEnd end)
{
    static const char *const texts[] = {
        [TRACE_WHOLE] = "the thread ended",
        [TRACE_DIED] = "the process died",
        [TRACE_RUNNING] = "the thread is still running",
        [TRACE_AT_LIMIT] = "the trace reached its size limit",
        [TRACE_NO_ROOM] = "the trace could not be written any further",
        [TRACE_DAMAGED] = "the rest of the trace is damaged",
        [TRACE_UNWANTED] = "the rest of the trace was not read",
    };
    return texts[end];
}

static GString *render_place(const Event *event, const void *context)
{
    const Console *console = context;
    const Position at = event_shown_at(event);
    const char *slash = strrchr(at.file, '/');
    g_autofree char *line = g_strdup_printf(":%u", at.line);
    g_autofree char *file = printable_within(slash ? slash + 1 : at.file, PLACE_WIDTH - (unsigned)strlen(line));
    GString *place = g_string_new("");
    g_string_printf(place, "%s%*s%s%s%s  ", console->faint,
                    (int)(PLACE_WIDTH - g_utf8_strlen(file, -1) - (glong)strlen(line)), "", file, line, console->plain);
    return place;
}

static void append_decision(GString *words, const Console *console, Choice choice)
{
    g_autofree char *text = printable_within(choice.decision->text, WIDEST_CONDITION);
    g_autofree char *outcome = outcome_text(choice.outcome);
    g_string_append_printf(words, "%s   %s%s%s", text, outcome_colour(console, outcome), outcome, console->plain);
}

static GString *render_words(const Event *event, const void *context)
{
    const Console *console = context;
    GString *words = g_string_new("");
    g_autofree char *name =
        event->kind == EVENT_LIBRARY_CALL ? name_title(event->callee) : function_title(event->function);
    if (event->kind == EVENT_DECISION)
        append_decision(words, console, event_choice(event));
    else if (event->kind == EVENT_LIBRARY_CALL)
        g_string_printf(words, "%s   %slibrary call%s", name, console->faint, console->plain);
    else if (event_is_in(event, EVENTS_PUSHING))
        g_string_printf(words, "%s%s%s {", console->strong, name, console->plain);
    else if (event->kind == EVENT_RETURN)
        g_string_printf(words, "} %s%s%s", console->faint, name, console->plain);
    else
        g_string_printf(words, "} %s%s is %s%s", console->accent, name,
                        event->kind == EVENT_UNWIND ? "unwound" : "suspended", console->plain);
    return words;
}

/* Deep lines shift left by several levels at once, so that calls near a limit do not jump to and fro. */
static void indent(TraceListing *listing)
{
    FILE *stream = listing->output->console->stream;
    const size_t count = listing->margin->len / LEVEL_WIDTH;
    while (count > listing->hidden + MOST_LEVELS)
        listing->hidden += SHIFT;
    while (listing->hidden && count <= listing->hidden)
        listing->hidden -= SHIFT;
    if (listing->hidden)
        fprintf(stream, "[+%zu] ", listing->hidden);
    fwrite_unlocked(listing->margin->str + listing->hidden * LEVEL_WIDTH, LEVEL_WIDTH, count - listing->hidden, stream);
}

static void start_line(TraceListing *listing, const Event *event)
{
    event_texts_write(&listing->output->places, event, listing->output->console->stream);
    indent(listing);
}

static void print_event(TraceListing *listing, const Event *event, const char *ending)
{
    FILE *stream = listing->output->console->stream;
    start_line(listing, event);
    event_texts_write(&listing->output->words, event, stream);
    fputs_unlocked(ending, stream);
}

static void print_note(const TraceListing *listing, const char *colour, const char *text)
{
    const Console *console = listing->output->console;
    fprintf(console->stream, "%*s  %s%s%s\n", PLACE_WIDTH, "", colour, text, console->plain);
}

static void open_frame(TraceListing *listing, const Event *event, bool was_live)
{
    print_event(listing, event, was_live ? " …\n" : "\n");
    g_string_append(listing->margin, "  ");
}

static void close_level(TraceListing *listing)
{
    if (listing->margin->len)
        g_string_truncate(listing->margin, listing->margin->len - LEVEL_WIDTH);
}

static void release_call(TraceListing *listing)
{
    if (listing->call)
        open_frame(listing, g_steal_pointer(&listing->call), false);
}

static void show_event(TraceListing *listing, const Event *event)
{
    if (event->kind == EVENT_TURN)
        return;
    if (event->kind == EVENT_RETURN && listing->call) {
        print_event(listing, g_steal_pointer(&listing->call), "}\n");
        return;
    }
    release_call(listing);
    if (event_is_in(event, EVENTS_POPPING))
        close_level(listing);
    if (event->kind == EVENT_CALL)
        listing->call = event;
    else if (event->kind == EVENT_INSIDE)
        open_frame(listing, event, true);
    else if (event->kind == EVENT_GAP)
        print_note(listing, listing->output->console->bad, "… steps are missing here");
    else
        print_event(listing, event, "\n");
}

static void open_repeat(TraceListing *listing, const FoldedItem *repeat)
{
    static const char *const units[] = {
        [REPEAT_OF_TURNS] = "turns", [REPEAT_OF_CYCLES] = "cycles of turns", [REPEAT_OF_CALLS] = "calls"};
    const Console *console = listing->output->console;
    g_autofree char *times = grouped(repeat->times);
    start_line(listing, repeat->event);
    fprintf(console->stream, "%sx %s %s%s\n", console->accent, times, units[repeat->unit], console->plain);
    g_string_append(listing->margin, "| ");
}

static void show_item(void *context, const FoldedItem *item)
{
    TraceListing *listing = context;
    if (item->kind == ITEM_EVENT) {
        show_event(listing, item->event);
        return;
    }
    release_call(listing);
    if (item->kind == ITEM_REPEAT)
        open_repeat(listing, item);
    else
        close_level(listing);
}

static void print_heading(TextTrace *output, const TracedThread *thread)
{
    const Console *console = output->console;
    g_autofree char *command = printable(thread->command);
    fprintf(console->stream, "%s%sThread %u%s, of process %u", output->has_written ? "\n" : "", console->strong,
            thread->number, console->plain, thread->pid);
    if (thread->parent)
        fprintf(console->stream, ", forked from thread %u", thread->parent);
    fprintf(console->stream, ": %s\n", command);
    output->has_written = true;
}

static void print_omission(const TraceListing *listing, uint64_t count, const char *noun)
{
    g_autofree char *things = counted(count, noun), *text = g_strconcat("… ", things, NULL);
    if (count)
        print_note(listing, listing->output->console->faint, text);
}

static void print_prelude(TraceListing *listing, const Prelude *prelude)
{
    size_t first = prelude->untouched;
    if (listing->output->style != TEXT_UNDER_BACKTRACE) {
        first = first > MOST_OUTER_FRAMES + 1 ? first - MOST_OUTER_FRAMES : 0;
        print_omission(listing, prelude->steps, "earlier step");
        print_omission(listing, first, "outer frame");
    }
    for (size_t i = first; i < prelude->frame_count; i++)
        open_frame(listing, prelude->frames[i], true);
}

static void *begin(void *context, const TracedThread *thread, const Prelude *prelude)
{
    TextTrace *output = context;
    TraceListing *listing = g_new(TraceListing, 1);
    *listing = (TraceListing){output, output->style == TEXT_UNFOLDED ? NULL : folding_new(show_item, listing),
                              .margin = g_string_new("")};
    if (output->style == TEXT_UNDER_BACKTRACE)
        fprintf(output->console->stream, "\n  Its last steps, oldest first (footpath trace --thread %u has more):\n",
                thread->number);
    else
        print_heading(output, thread);
    print_prelude(listing, prelude);
    return listing;
}

static bool take(void *state, const Event *const *events, size_t count)
{
    TraceListing *listing = state;
    for (size_t i = 0; i < count; i++)
        if (listing->folding)
            folding_add(listing->folding, events[i]);
        else
            show_event(listing, events[i]);
    return !ferror_unlocked(listing->output->console->stream);
}

static void end(void *state, TraceEnd how)
{
    TraceListing *listing = state;
    const Console *console = listing->output->console;
    g_clear_pointer(&listing->folding, folding_finish);
    release_call(listing);
    print_note(listing, how == TRACE_WHOLE ? console->faint : console->bad, trace_end_text(how));
    g_string_free(listing->margin, true);
    g_free(listing);
}

static void close_output(void *context)
{
    TextTrace *output = context;
    event_texts_clear(&output->places);
    event_texts_clear(&output->words);
    g_free(output);
}

TraceWriter trace_text_writer(const Console *console, TraceTextStyle style)
{
    const TextTrace output = {console, style, event_texts_new(render_place, console),
                              event_texts_new(render_words, console), false};
    return (TraceWriter){EVENTS_IN_TEXT, g_memdup2(&output, sizeof output), begin, take, end, close_output};
}
