#include "render/text/check.h"

#include "base/file_names.h"
#include "render/words.h"

enum { AROUND_FAULT = 48, FRAMES_SHOWN = 6, NAMES_SHOWN = 8, WIDEST_TEXT = 60 };

static int display_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += g_unichar_iszerowidth(g_utf8_get_char(text)) ? 0 : 1 + g_unichar_iswide(g_utf8_get_char(text));
    return width;
}

char *caret_under(const char *expression, size_t offset)
{
    g_autofree char *head = g_strndup(expression, offset), *before = printable(head), *whole = printable(expression);
    const glong hidden = MAX(g_utf8_strlen(before, -1) - AROUND_FAULT, 0);
    g_autofree char *shown = printable_within(g_utf8_offset_to_pointer(whole, hidden), 2 * AROUND_FAULT);
    const int column = (hidden > 0) + display_width(g_utf8_offset_to_pointer(before, hidden));
    return g_strdup_printf("%s%s\n%*s^", hidden ? "…" : "", shown, column, "");
}

static char *symbol_text(const CheckResult *result, guint symbol)
{
    return printable(expression_term(result->expression, symbol)->text);
}

/* "fread, fwrite or fclose" */
static char *expected_text(const CheckResult *result, AutomatonState state, bool in_full)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    guint count = 0;
    for (guint symbol = 0; symbol < result->automaton->symbol_count; symbol++)
        if (automaton_next(result->automaton, state, symbol) != STATE_DEAD && (count++ < NAMES_SHOWN || in_full))
            g_ptr_array_add(names, symbol_text(result, symbol));
    if (count > names->len)
        g_ptr_array_add(names, counted(count - names->len, "other"));
    if (automaton_accepts(result->automaton, state))
        g_ptr_array_add(names, g_strdup("the end"));
    GString *text = g_string_new("");
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, "%s%s", !i ? "" : i + 1 < names->len ? ", " : " or ", (char *)names->pdata[i]);
    return g_string_free(text, false);
}

static char *what_came(const CheckResult *result, const Violation *violation)
{
    static const char *const endings[CAUSE_COUNT] = {
        [CAUSE_THREAD_END] = "the thread ended",
        [CAUSE_DEATH] = "the process died",
        [CAUSE_RETURN] = " returned",
        [CAUSE_UNWIND] = " was left by longjmp or an exception",
    };
    g_autofree char *name = symbol_text(result, violation->offender.symbol);
    if (violation->cause == CAUSE_CALL)
        return g_strconcat("got ", name, NULL);
    g_autofree char *function = printable(violation->cause >= CAUSE_RETURN ? result->per_call : "");
    return g_strdup_printf("after this %s, %s%s", name, function, endings[violation->cause]);
}

static void print_headline(const Console *console, const CheckResult *result, const Violation *violation, bool in_full)
{
    g_autofree char *place = place_text(event_position(violation->offender.event));
    g_autofree char *came = what_came(result, violation);
    g_autofree char *expected = expected_text(result, violation->state, in_full);
    fprintf(console->stream, "%s%s%s: %s%s%s; expected %s%s%s\n", console->accent, place, console->plain, console->bad,
            came, console->plain, console->strong, expected, console->plain);

    g_autofree char *function = function_title(moment_function(&violation->offender));
    g_autofree char *command = printable_within(violation->thread.command, WIDEST_TEXT);
    g_autofree char *times = grouped(violation->count);
    fputs("  ", console->stream);
    if (violation->count > 1)
        fprintf(console->stream, "%s times, first ", times);
    fprintf(console->stream, "in %s, in thread %u (%s)\n", function, violation->thread.number, command);
}

static void print_stack(const Console *console, const Violation *violation, bool in_full)
{
    const size_t shown = MIN(violation->depth, in_full ? FRAMES_KEPT : FRAMES_SHOWN);
    if (shown)
        fprintf(console->stream, "  Stack%s:\n", violation->cause == CAUSE_CALL ? "" : " at the end");
    for (size_t i = 0; i < shown; i++) {
        const Caller *caller = &violation->stack[i];
        g_autofree char *name = function_title(caller->function);
        g_autofree char *place =
            caller->at.line ? place_text(caller->at) : printable(file_for_display(caller->at.file));
        fprintf(console->stream, "    #%-2zu %s   %s%s%s\n", i, name, console->accent, place, console->plain);
    }
    g_autofree char *rest = counted(violation->depth - shown, "more frame");
    if (violation->depth > shown)
        fprintf(console->stream, "    %s… %s%s\n", console->faint, rest, console->plain);
}

static void print_step(const Console *console, const CheckResult *result, const EventAt *step, int width)
{
    g_autofree char *place = place_text(event_position(step->event));
    fprintf(console->stream, "    %s%s%s%*s  ", console->accent, place, console->plain, width - display_width(place),
            "");
    if (step->event->kind == EVENT_DECISION) {
        const Choice choice = event_choice(step->event);
        g_autofree char *text = printable_within(choice.decision->text, WIDEST_TEXT);
        g_autofree char *outcome = outcome_text(choice.outcome);
        fprintf(console->stream, "%s%s  is %s%s\n", console->faint, text, outcome, console->plain);
    } else {
        g_autofree char *name = symbol_text(result, step->symbol), *function = function_title(moment_function(step));
        fprintf(console->stream, "%s%s%s, in %s\n", console->strong, name, console->plain, function);
    }
}

static void print_steps(const Console *console, const CheckResult *result, const Violation *violation)
{
    int width = 0;
    for (size_t i = 0; i < violation->step_count; i++) {
        g_autofree char *place = place_text(event_position(violation->steps[i].event));
        width = MAX(width, display_width(place));
    }
    if (violation->step_count)
        fputs("  The last matches and decisions before it:\n", console->stream);
    for (size_t i = 0; i < violation->step_count; i++)
        print_step(console, result, &violation->steps[i], width);
}

void check_print_violation(const Console *console, const CheckResult *result, const Violation *violation, bool in_full)
{
    print_headline(console, result, violation, in_full);
    print_stack(console, violation, in_full);
    print_steps(console, result, violation);
    if (violation->starts_again)
        fputs("  The expression had matched, and this would start it again. To allow that, write ( … )* around it.\n",
              console->stream);
}

static void print_matches(const Console *console, const CheckResult *result, bool in_full)
{
    g_autofree char *matched = counted(result->matched, result->expression->has_points ? "step" : "call");
    g_autofree char *busy = grouped(result->scopes_with_matches);
    g_autofree char *scopes = counted(result->scopes, result->per_call ? "call" : "thread");
    g_autofree char *function = printable(result->per_call ? result->per_call : "");
    const bool is_all = result->scopes_with_matches == result->scopes || !result->matched;
    fprintf(console->stream, "Matched %s in %s%s%s%s%s", matched, is_all ? "" : busy, is_all ? "" : " of ", scopes,
            *function ? " of " : "", function);
    const guint count = result->matched ? result->expression->terms->len : 0;
    const guint shown = in_full ? count : MIN(count, NAMES_SHOWN);
    for (guint symbol = 0; symbol < shown; symbol++) {
        g_autofree char *name = symbol_text(result, symbol), *times = grouped(result->matches[symbol]);
        fprintf(console->stream, "%s %s %s", symbol ? "," : ":", times, name);
    }
    fputs(shown < count ? ", …\n" : ".\n", console->stream);
}

void check_print(const Console *console, const CheckResult *result, guint most, bool in_full)
{
    const GPtrArray *violations = result->violations;
    const guint shown = MIN(violations->len, most);
    for (guint i = 0; i < shown; i++) {
        check_print_violation(console, result, violations->pdata[i], in_full);
        fputc('\n', console->stream);
    }
    print_rest(console, violations->len, shown, "--all");
    g_autofree char *total = counted(result->violation_count, "violation");
    if (result->violation_count)
        fprintf(console->stream, "%s%s.%s ", console->bad, total, console->plain);
    else if (result->matched)
        fprintf(console->stream, "%sNo violation.%s ", console->good, console->plain);
    print_matches(console, result, in_full);
}
