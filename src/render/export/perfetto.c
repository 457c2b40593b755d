#include "render/export/perfetto.h"

#include "render/event_text.h"
#include "render/json/json.h"
#include "render/text/trace.h"
#include "render/words.h"

#include <inttypes.h>

#define TIME_AXIS "1 us = 1 step"

/* Perfetto drops a slice below the 255th level, and lets its end close another. An instant event takes a level too. */
enum { MOST_OPEN_SLICES = 254 };

typedef struct {
    FILE *stream;
    bool with_decisions;
    EventTextCache members;
    GHashTable *processes; /* The number of each one's first thread, by its id. */
    bool has_written;
} PerfettoTrace;

/* Threads go by their numbers, and a process by its first thread's: exec and containers reuse the system's ids. */
typedef struct {
    PerfettoTrace *output;
    uint32_t process, thread;
    uint64_t clock, depth;
} PerfettoTrack;

static Json *record_of(const char *phase, const char *category, const char *name)
{
    Json *record = json_object_new_object();
    json_set(record, "ph", json_text(phase));
    json_set(record, "cat", json_text(category));
    json_set(record, "name", json_text(name));
    if (g_str_equal(phase, "i"))
        json_set(record, "s", json_text("t"));
    return record;
}

static Json *with_place(Json *record, Position at)
{
    Json *arguments = json_object_new_object();
    json_set_place(arguments, at);
    json_set(record, "args", arguments);
    return record;
}

static Json *record_of_event(const Event *event)
{
    if (event->kind == EVENT_GAP)
        return record_of("i", "trace", "steps are missing here");
    if (event->kind == EVENT_LIBRARY_CALL)
        return with_place(record_of("i", "library", event->callee), event_shown_at(event));
    if (event->kind == EVENT_DECISION) {
        const Choice choice = event_choice(event);
        g_autofree char *outcome = outcome_text(choice.outcome);
        g_autofree char *name = g_strconcat(choice.decision->text, ": ", outcome, NULL);
        return with_place(record_of("i", "decision", name), event_shown_at(event));
    }
    return with_place(record_of("B", "call", event->function->name), event_shown_at(event));
}

#define END_OF_SLICE "\"ph\":\"E\"}"

static GString *render_members(const Event *event, const void *context G_GNUC_UNUSED)
{
    if (event_is_in(event, EVENTS_POPPING))
        return g_string_new(event->kind == EVENT_UNWIND ? "\"args\":{\"unwound\":true}," END_OF_SLICE : END_OF_SLICE);
    g_autoptr(Json) record = record_of_event(event);
    return g_string_new(json_serialised(record) + strlen("{"));
}

static void open_record(const PerfettoTrack *track)
{
    PerfettoTrace *output = track->output;
    fprintf(output->stream, "%s\n{\"pid\":%u,\"tid\":%u,\"ts\":%" PRIu64 ",", output->has_written ? "," : "",
            track->process, track->thread, track->clock);
    output->has_written = true;
}

/* Takes the record. */
static void write_record(const PerfettoTrack *track, Json *record)
{
    open_record(track);
    fputs(json_serialised(record) + strlen("{"), track->output->stream);
    json_object_put(record);
}

/* Takes the name. */
static void write_name(const PerfettoTrack *track, const char *kind, char *name)
{
    Json *record = record_of("M", "__metadata", kind), *arguments = json_object_new_object();
    json_set(arguments, "name", json_take_text(name));
    json_set(record, "args", arguments);
    write_record(track, record);
}

static bool take(void *state, const Event *const *events, size_t count)
{
    PerfettoTrack *track = state;
    PerfettoTrace *output = track->output;
    for (size_t i = 0; i < count; i++, track->clock++) {
        if (events[i]->kind == EVENT_DECISION && !output->with_decisions)
            continue;
        const bool pushes = event_is_in(events[i], EVENTS_PUSHING), pops = event_is_in(events[i], EVENTS_POPPING);
        track->depth += pushes;
        if (track->depth <= MOST_OPEN_SLICES || (!pushes && !pops)) {
            open_record(track);
            event_texts_write(&output->members, events[i], output->stream);
        } else if (pushes) {
            write_record(track,
                         with_place(record_of("i", "call", events[i]->function->name), event_shown_at(events[i])));
        }
        track->depth -= track->depth && pops;
    }
    return !ferror_unlocked(output->stream);
}

static void *begin(void *context, const TracedThread *thread, const Prelude *prelude)
{
    PerfettoTrace *output = context;
    void *id = GSIZE_TO_POINTER(thread->process);
    const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(output->processes, id));
    PerfettoTrack *track =
        g_memdup2(&(PerfettoTrack){output, known ? known : thread->number, thread->number, 0, 0}, sizeof *track);
    if (!known) {
        g_hash_table_insert(output->processes, id, GUINT_TO_POINTER(thread->number));
        write_name(track, "process_name", g_strdup_printf("%s (pid %u)", thread->command, thread->pid));
    }
    write_name(track, "thread_name", g_strdup_printf("Thread %u (" TIME_AXIS ")", thread->number));
    take(track, prelude->frames, prelude->frame_count);
    return track;
}

static void end(void *state, TraceEnd how)
{
    PerfettoTrack *track = state;
    if (how != TRACE_WHOLE)
        write_record(track, record_of("i", "trace", trace_end_text(how)));
    track->clock++;
    for (uint64_t open = MIN(track->depth, MOST_OPEN_SLICES); open; open--) {
        open_record(track);
        fputs(END_OF_SLICE, track->output->stream);
    }
    g_free(track);
}

static void close_output(void *context)
{
    PerfettoTrace *output = context;
    fputs("\n]}\n", output->stream);
    event_texts_clear(&output->members);
    g_hash_table_unref(output->processes);
    g_free(output);
}

TraceWriter trace_perfetto_writer(FILE *stream, bool with_decisions, bool with_library_calls)
{
    fputs("{\"otherData\":{\"time_axis\":\"" TIME_AXIS ": a trace has no timestamps, and each thread counts its own "
          "steps from 0\"},\n\"traceEvents\":[",
          stream);
    const PerfettoTrace output = {stream, with_decisions, event_texts_new(render_members, NULL),
                                  g_hash_table_new(NULL, NULL), false};
    const unsigned wanted = EVENTS_STEPS | EVENTS_PUSHING | EVENTS_POPPING | EVENT_BIT(EVENT_GAP) |
                            (with_library_calls ? EVENT_BIT(EVENT_LIBRARY_CALL) : 0);
    return (TraceWriter){wanted, g_memdup2(&output, sizeof output), begin, take, end, close_output};
}
