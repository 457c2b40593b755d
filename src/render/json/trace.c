#include "render/json/trace.h"

#include "render/event_text.h"
#include "render/json/json.h"

typedef struct {
    FILE *stream;
    bool is_array;
    EventTextCache members;
} JsonTrace;

typedef struct {
    JsonTrace *output;
    char *opening; /* Of each object: all that depends on the thread. */
    size_t opening_length;
    bool has_written;
} Lines;

/* What follows the thread's number. */
static GString *render_members(const Event *event, const void *context)
{
    const bool is_decision = event->kind == EVENT_DECISION, is_library = event->kind == EVENT_LIBRARY_CALL;
    const Position at = event_shown_at(event);
    g_autoptr(Json) object = json_object_new_object();
    json_set(object, "event",
             json_text(is_decision                          ? "decision"
                       : event_is_in(event, EVENTS_POPPING) ? "return"
                                                            : "call"));
    json_set(object, "function", json_text(is_library ? event->callee : event->function->name));
    json_set_place(object, at);
    if (is_decision)
        json_set_choice(object, event_choice(event));
    if (is_library || event->kind == EVENT_UNWIND)
        json_set(object, is_library ? "library" : "unwound", json_object_new_boolean(true));
    GString *members = g_string_new(json_serialised(object) + strlen("{"));
    return g_string_append(members, ((const JsonTrace *)context)->is_array ? "" : "\n");
}

static void *begin(void *context, const TracedThread *thread, const Prelude *prelude G_GNUC_UNUSED)
{
    char *opening = g_strdup_printf("{\"thread\":%u,", thread->number);
    return g_memdup2(&(Lines){context, opening, strlen(opening), false}, sizeof(Lines));
}

static bool take(void *state, const Event *const *events, size_t count)
{
    Lines *lines = state;
    JsonTrace *output = lines->output;
    for (size_t i = 0; i < count; i++) {
        if (events[i]->kind == EVENT_GAP)
            continue;
        if (output->is_array)
            fputs(lines->has_written ? ",\n" : "\n", output->stream);
        lines->has_written = true;
        fwrite_unlocked(lines->opening, 1, lines->opening_length, output->stream);
        event_texts_write(&output->members, events[i], output->stream);
    }
    return !ferror_unlocked(output->stream);
}

static void end(void *state, TraceEnd how G_GNUC_UNUSED)
{
    Lines *lines = state;
    g_free(lines->opening);
    g_free(lines);
}

static void close_output(void *context)
{
    JsonTrace *output = context;
    event_texts_clear(&output->members);
    g_free(output);
}

/* Gaps have no line, but the caller may want to hear of those among the steps. */
static TraceWriter writer_of(FILE *stream, bool is_array, unsigned wanted)
{
    JsonTrace *output = g_new(JsonTrace, 1);
    *output = (JsonTrace){stream, is_array, event_texts_new(render_members, output)};
    return (TraceWriter){wanted | EVENT_BIT(EVENT_GAP), output, begin, take, end, close_output};
}

TraceWriter trace_json_writer(FILE *stream, bool with_library_calls)
{
    return writer_of(stream, false, EVENTS_STEPS | (with_library_calls ? EVENT_BIT(EVENT_LIBRARY_CALL) : 0));
}

TraceWriter trace_json_array_writer(FILE *stream)
{
    return writer_of(stream, true, EVENTS_STEPS);
}
