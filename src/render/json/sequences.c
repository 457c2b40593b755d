#include "render/json/sequences.h"

#include "analysis/sequences/spelling.h"
#include "render/json/json.h"

static Json *json_step(const SpelledStep *step)
{
    static const char *const names[EVENT_KIND_COUNT] = {[EVENT_CALL] = "call",
                                                        [EVENT_RETURN] = "return",
                                                        [EVENT_UNWIND] = "unwind",
                                                        [EVENT_DECISION] = "decision",
                                                        [EVENT_TURN] = "turn"};
    Json *object = json_object_new_object();
    json_set(object, "event", json_text(names[step->event->kind]));
    json_set(object, "function", json_text(step->event->function->name));
    json_set_number(object, "depth", step->depth);
    json_set_place(object, step->at);
    if (step->choice.decision)
        json_set_choice(object, step->choice);
    return object;
}

static Json *json_sequence(const Sequences *sequences, const Sequence *sequence)
{
    g_autoptr(GArray) steps = stored_window_spell(sequence->stored_window, sequences->windows);
    Json *object = json_object_new_object(), *list = json_object_new_array();
    json_set_number(object, "count", sequence->count);
    json_set(object, "share", json_object_new_double(sequence_share(sequences, sequence)));
    for (guint i = 0; i < steps->len; i++)
        json_object_array_add(list, json_step(&g_array_index(steps, SpelledStep, i)));
    json_set(object, "steps", list);
    return object;
}

void sequences_write_json(FILE *stream, const Sequences *sequences)
{
    Json *object = json_object_new_object();
    json_set_number(object, "length", sequences->windows->length);
    json_set_number(object, "decisions", sequences->windows->decisions);
    json_set_number(object, "covered", sequences->covered);
    json_set_number(object, "ranking_error", sequences->heavy_hitters->shortfall);
    json_open_with_array(stream, object, "sequences");
    for (guint i = 0; i < sequences->hottest->len; i++) {
        fputs(i ? "," : "", stream);
        json_write(stream, json_sequence(sequences, &g_array_index(sequences->hottest, Sequence, i)));
    }
    fputs("]}\n", stream);
}
