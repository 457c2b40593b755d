#include "render/check.h"
#include "render/json.h"

static Json *json_symbol(const Findings *findings, guint symbol)
{
    return json_text(expression_term(findings->expression, symbol)->text);
}

static Json *json_place(const Function *function, Position at)
{
    Json *object = json_object_new_object();
    json_set(object, "function", json_text(function->name));
    json_set(object, "file", json_text(at.file));
    json_set(object, "line", at.line ? json_object_new_uint64(at.line) : NULL);
    return object;
}

static Json *json_step(const Findings *findings, const Moment *step)
{
    Json *object = json_place(moment_function(step), event_position(step->event));
    if (step->event->kind == EVENT_DECISION) {
        const Choice choice = event_choice(step->event);
        json_set(object, "text", json_text(choice.decision->text));
        json_set(object, "outcome", json_text(choice.outcome->value));
    } else {
        json_set(object, "matched", json_symbol(findings, step->symbol));
    }
    return object;
}

static Json *json_expected(const Findings *findings, State state)
{
    Json *names = json_object_new_array();
    for (guint symbol = 0; symbol < findings->automaton->symbol_count; symbol++)
        if (automaton_next(findings->automaton, state, symbol) != STATE_DEAD)
            json_object_array_add(names, json_symbol(findings, symbol));
    return names;
}

static void add_history(Json *object, const Findings *findings, const Violation *violation)
{
    Json *stack = json_object_new_array(), *steps = json_object_new_array();
    for (size_t i = 0; i < MIN(violation->depth, FRAMES_KEPT); i++)
        json_object_array_add(stack, json_place(violation->stack[i].function, violation->stack[i].at));
    for (size_t i = 0; i < violation->step_count; i++)
        json_object_array_add(steps, json_step(findings, &violation->steps[i]));
    json_set_number(object, "thread", violation->thread.number);
    json_set_number(object, "pid", violation->thread.pid);
    json_set_number(object, "depth", violation->depth);
    json_set(object, "stack", stack);
    json_set(object, "steps", steps);
}

static Json *json_violation(const Findings *findings, const Violation *violation)
{
    static const char *const causes[CAUSE_COUNT] = {
        [CAUSE_CALL] = "call",     [CAUSE_THREAD_END] = "exit", [CAUSE_DEATH] = "death",
        [CAUSE_RETURN] = "return", [CAUSE_UNWIND] = "unwind",
    };
    const Moment *offender = &violation->offender;
    Json *object = json_place(moment_function(offender), event_position(offender->event));
    json_set(object, "got",
             violation->cause == CAUSE_CALL ? json_symbol(findings, offender->symbol) : json_text("end"));
    json_set(object, "expected", json_expected(findings, violation->state));
    json_set(object, "may_end", json_object_new_boolean(automaton_accepts(findings->automaton, violation->state)));
    json_set(object, "cause", json_text(causes[violation->cause]));
    json_set_number(object, "count", violation->count);
    add_history(object, findings, violation);
    return object;
}

static Json *json_names(const Findings *findings)
{
    Json *names = json_object_new_array();
    for (guint symbol = 0; symbol < findings->expression->terms->len; symbol++) {
        Json *name = json_object_new_object();
        json_set(name, "name", json_symbol(findings, symbol));
        json_set_number(name, "matched", findings->matches[symbol]);
        json_object_array_add(names, name);
    }
    return names;
}

static Json *json_unchecked(const Findings *findings)
{
    Json *object = json_object_new_object();
    json_set_number(object, "with_gaps", findings->threads_with_gaps);
    json_set_number(object, "cut", findings->threads_cut);
    json_set_number(object, "running", findings->threads_running);
    json_set_number(object, "taken_up", findings->taken_up);
    json_set_number(object, "left_open", findings->left_open);
    return object;
}

void check_write_json(FILE *stream, const Findings *findings, guint most)
{
    Json *object = json_object_new_object();
    json_set_number(object, "matched", findings->matched);
    json_set(object, "names", json_names(findings));
    json_set_number(object, "sequences", findings->scopes);
    json_set_number(object, "sequences_with_matches", findings->scopes_with_matches);
    json_set(object, "unchecked", json_unchecked(findings));
    json_set_number(object, "violation_count", findings->violation_count);
    json_open_with_array(stream, object, "violations");
    for (guint i = 0; i < MIN(findings->violations->len, most); i++)
        json_write_element(stream, i, json_violation(findings, findings->violations->pdata[i]));
    fputs("]}\n", stream);
}
