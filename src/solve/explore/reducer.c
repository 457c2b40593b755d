#include "solve/explore/reducer.h"

typedef struct {
    Session *session;
    CallSequence *sequence;
    const GArray *needed;
    PlanEnding ending;
    CallSequence *trial; /* A copy to change. */
} Reducer;

static bool has_hit(const SharedPlan *plan, uint32_t goal)
{
    for (uint32_t i = 0; i < plan->hit_count; i++)
        if (plan->hits[i] == goal)
            return true;
    return false;
}

/* Keeps the trial if it does as well, and otherwise undoes it. */
static bool settle(const Reducer *reducer)
{
    bool is_as_good = session_run(reducer->session, reducer->trial) == reducer->ending;
    for (guint i = 0; is_as_good && i < reducer->needed->len; i++)
        is_as_good = has_hit(reducer->session->plan, g_array_index(reducer->needed, uint32_t, i));
    sequence_copy(is_as_good ? reducer->sequence : reducer->trial, is_as_good ? reducer->trial : reducer->sequence);
    return is_as_good;
}

static void reduce_text(const Reducer *reducer, CallArgument *text)
{
    for (uint32_t count = text->length; count; count /= 2) {
        for (uint32_t at = 0; at + count <= text->length;) {
            memmove(text->text + at, text->text + at + count, text->length - at - count);
            text->length -= count;
            at += settle(reducer) ? 0 : count;
        }
    }
    for (uint32_t at = 0; at < text->length; at++) {
        const uint8_t byte = text->text[at];
        text->text[at] = g_ascii_isalnum(byte) ? byte : 'a';
        if (!g_ascii_isalnum(byte))
            settle(reducer);
    }
}

/* An empty text or a zero would show less of what the code does with it than "a" or 1. */
static void reduce_argument(const Reducer *reducer, const Parameter *parameter, CallArgument *argument)
{
    if (argument->is_null && parameter->role != ROLE_NULL && parameter->role != ROLE_OBJECT) {
        argument->is_null = false;
        settle(reducer);
    }
    const bool had_text = argument->length;
    reduce_text(reducer, argument);
    if (had_text && !argument->length && parameter->role != ROLE_BUFFER) {
        argument->text[argument->length++] = 'a';
        settle(reducer);
    }
    const bool is_integer =
        parameter->role == ROLE_NUMBER && parameter->type->kind <= TYPE_UNSIGNED && !parameter->type->fields->len;
    if ((parameter->role == ROLE_LENGTH || parameter->role == ROLE_NUMBERS || is_integer) &&
        argument->number > is_integer) {
        argument->number = is_integer;
        settle(reducer);
    }
}

void sequence_reduce(Session *session, CallSequence *sequence, const GArray *needed)
{
    g_autofree CallSequence *trial = g_new(CallSequence, 1);
    sequence_copy(trial, sequence);
    const Reducer reducer = {session, sequence, needed, session_run(session, sequence), trial};
    for (guint count = 0; count != sequence->count;) {
        count = sequence->count;
        for (guint i = count; i--; i = MIN(i, sequence->count)) {
            sequence_remove(trial, i);
            settle(&reducer);
        }
    }
    for (guint i = 0; i < sequence->count; i++)
        for (guint j = 0; j < sequence->calls[i].callable->parameter_count; j++)
            reduce_argument(&reducer, &sequence->calls[i].callable->parameters[j], &trial->calls[i].arguments[j]);
}

static bool try_releaser(Session *session, CallSequence *sequence, const LiveObject *object, const Callable *releaser,
                         uint64_t *leaked)
{
    if (sequence->count == MOST_CALLS)
        return false;
    sequence->calls[sequence->count++] = (SequenceCall){releaser, ++sequence->next_id, {{.object = object->id}}};
    const bool helps = session_run(session, sequence) == PLAN_DONE && session->plan->leaked_bytes < *leaked;
    *leaked = helps ? session->plan->leaked_bytes : *leaked;
    sequence->count -= !helps;
    return helps;
}

/* The oldest goes first, since it may own the others. */
void sequence_add_releases(Session *session, CallSequence *sequence)
{
    uint64_t leaked = session_run(session, sequence) == PLAN_DONE ? session->plan->leaked_bytes : 0;
    LiveObject objects[MOST_OBJECTS];
    for (guint i = 0, count = sequence_objects(sequence, sequence->count, objects); i < count; i++) {
        const GPtrArray *releasers = objects[i].class->releasers;
        for (guint j = 0; leaked && j < releasers->len; j++)
            if (try_releaser(session, sequence, &objects[i], releasers->pdata[j], &leaked))
                break;
    }
}
