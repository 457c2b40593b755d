#include "render/json/check.h"

#include "render/json/json.h"

static Json *json_symbol(const CheckResult *result, guint symbol)
{
    return json_text(expression_term(result->expression, symbol)->text);
}

static Json *json_place(const Function *function, Position at)
{
    Json *object = json_object_new_object();
    json_set(object, "function", json_text(function->name));
    json_set(object, "file", json_text(at.file));
    json_set(object, "line", at.line ? json_object_new_uint64(at.line) : NULL);
    return object;
}

static Json *json_step(const CheckResult *result, const EventAt *step)
{
    Json *object = json_place(moment_function(step), event_position(step->event));
    if (step->event->kind == EVENT_DECISION) {
        const Choice choice = event_choice(step->event);
        json_set(object, "text", json_text(choice.decision->text));
        json_set(object, "outcome", json_text(choice.outcome->value));
    } else {
        json_set(object, "matched", json_symbol(result, step->symbol));
    }
    return object;
}

static Json *json_expected(const CheckResult *result, AutomatonState state)
{
    Json *names = json_object_new_array();
    for (guint symbol = 0; symbol < result->automaton->symbol_count; symbol++)
        if (automaton_next(result->automaton, state, symbol) != STATE_DEAD)
            json_object_array_add(names, json_symbol(result, symbol));
    return names;
}

static void add_history(Json *object, const CheckResult *result, const Violation *violation)
{
    Json *stack = json_object_new_array(), *steps = json_object_new_array();
    for (size_t i = 0; i < MIN(violation->depth, FRAMES_KEPT); i++)
        json_object_array_add(stack, json_place(violation->stack[i].function, violation->stack[i].at));
    for (size_t i = 0; i < violation->step_count; i++)
        json_object_array_add(steps, json_step(result, &violation->steps[i]));
    json_set_number(object, "thread", violation->thread.number);
    json_set_number(object, "pid", violation->thread.pid);
    json_set_number(object, "depth", violation->depth);
    json_set(object, "stack", stack);
    json_set(object, "steps", steps);
}

static Json *json_violation(const CheckResult *result, const Violation *violation)
{
    static const char *const causes[CAUSE_COUNT] = {
        [CAUSE_CALL] = "call",     [CAUSE_THREAD_END] = "exit", [CAUSE_DEATH] = "death",
        [CAUSE_RETURN] = "return", [CAUSE_UNWIND] = "unwind",
    };
    const EventAt *offender = &violation->offender;
    Json *object = json_place(moment_function(offender), event_position(offender->event));
    json_set(object, "got", violation->cause == CAUSE_CALL ? json_symbol(result, offender->symbol) : json_text("end"));
    json_set(object, "expected", json_expected(result, violation->state));
    json_set(object, "may_end", json_object_new_boolean(automaton_accepts(result->automaton, violation->state)));
    json_set(object, "cause", json_text(causes[violation->cause]));
    json_set_number(object, "count", violation->count);
    add_history(object, result, violation);
    return object;
}

static Json *json_names(const CheckResult *result)
{
    Json *names = json_object_new_array();
    for (guint symbol = 0; symbol < result->expression->terms->len; symbol++) {
        Json *name = json_object_new_object();
        json_set(name, "name", json_symbol(result, symbol));
        json_set_number(name, "matched", result->matches[symbol]);
        json_object_array_add(names, name);
    }
    return names;
}

static Json *json_unchecked(const CheckResult *result)
{
    Json *object = json_object_new_object();
    json_set_number(object, "with_gaps", result->threads_with_gaps);
    json_set_number(object, "cut", result->threads_cut);
    json_set_number(object, "running", result->threads_running);
    json_set_number(object, "taken_up", result->taken_up);
    json_set_number(object, "left_open", result->left_open);
    return object;
}

void check_write_json(FILE *stream, const CheckResult *result, guint most)
{
    Json *object = json_object_new_object();
    json_set_number(object, "matched", result->matched);
    json_set(object, "names", json_names(result));
    json_set_number(object, "sequences", result->scopes);
    json_set_number(object, "sequences_with_matches", result->scopes_with_matches);
    json_set(object, "unchecked", json_unchecked(result));
    json_set_number(object, "violation_count", result->violation_count);
    json_open_with_array(stream, object, "violations");
    for (guint i = 0; i < MIN(result->violations->len, most); i++)
        json_write_element(stream, i, json_violation(result, result->violations->pdata[i]));
    fputs("]}\n", stream);
}
