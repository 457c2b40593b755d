#include "render/check.h"

#include "model/file_names.h"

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

static char *symbol_text(const Findings *findings, guint symbol)
{
    return printable(expression_term(findings->expression, symbol)->text);
}

/* "fread, fwrite or fclose" */
static char *expected_text(const Findings *findings, State state, bool in_full)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    guint count = 0;
    for (guint symbol = 0; symbol < findings->automaton->symbol_count; symbol++)
        if (automaton_next(findings->automaton, state, symbol) != STATE_DEAD && (count++ < NAMES_SHOWN || in_full))
            g_ptr_array_add(names, symbol_text(findings, symbol));
    if (count > names->len)
        g_ptr_array_add(names, counted(count - names->len, "other"));
    if (automaton_accepts(findings->automaton, state))
        g_ptr_array_add(names, g_strdup("the end"));
    GString *text = g_string_new("");
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, "%s%s", !i ? "" : i + 1 < names->len ? ", " : " or ", (char *)names->pdata[i]);
    return g_string_free(text, false);
}

static char *what_came(const Findings *findings, const Violation *violation)
{
    static const char *const endings[CAUSE_COUNT] = {
        [CAUSE_THREAD_END] = "the thread ended",
        [CAUSE_DEATH] = "the process died",
        [CAUSE_RETURN] = " returned",
        [CAUSE_UNWIND] = " was left by longjmp or an exception",
    };
    g_autofree char *name = symbol_text(findings, violation->offender.symbol);
    if (violation->cause == CAUSE_CALL)
        return g_strconcat("got ", name, NULL);
    g_autofree char *function = printable(violation->cause >= CAUSE_RETURN ? findings->per_call : "");
    return g_strdup_printf("after this %s, %s%s", name, function, endings[violation->cause]);
}

static void print_headline(const Page *page, const Findings *findings, const Violation *violation, bool in_full)
{
    g_autofree char *place = place_text(event_position(violation->offender.event));
    g_autofree char *came = what_came(findings, violation);
    g_autofree char *expected = expected_text(findings, violation->state, in_full);
    fprintf(page->stream, "%s%s%s: %s%s%s; expected %s%s%s\n", page->accent, place, page->plain, page->bad, came,
            page->plain, page->strong, expected, page->plain);

    g_autofree char *function = function_title(moment_function(&violation->offender));
    g_autofree char *command = printable_within(violation->thread.command, WIDEST_TEXT);
    g_autofree char *times = grouped(violation->count);
    fputs("  ", page->stream);
    if (violation->count > 1)
        fprintf(page->stream, "%s times, first ", times);
    fprintf(page->stream, "in %s, in thread %u (%s)\n", function, violation->thread.number, command);
}

static void print_stack(const Page *page, const Violation *violation, bool in_full)
{
    const size_t shown = MIN(violation->depth, in_full ? FRAMES_KEPT : FRAMES_SHOWN);
    if (shown)
        fprintf(page->stream, "  Stack%s:\n", violation->cause == CAUSE_CALL ? "" : " at the end");
    for (size_t i = 0; i < shown; i++) {
        const Caller *caller = &violation->stack[i];
        g_autofree char *name = function_title(caller->function);
        g_autofree char *place =
            caller->at.line ? place_text(caller->at) : printable(file_for_display(caller->at.file));
        fprintf(page->stream, "    #%-2zu %s   %s%s%s\n", i, name, page->accent, place, page->plain);
    }
    g_autofree char *rest = counted(violation->depth - shown, "more frame");
    if (violation->depth > shown)
        fprintf(page->stream, "    %s… %s%s\n", page->faint, rest, page->plain);
}

static void print_step(const Page *page, const Findings *findings, const Moment *step, int width)
{
    g_autofree char *place = place_text(event_position(step->event));
    fprintf(page->stream, "    %s%s%s%*s  ", page->accent, place, page->plain, width - display_width(place), "");
    if (step->event->kind == EVENT_DECISION) {
        const Choice choice = event_choice(step->event);
        g_autofree char *text = printable_within(choice.decision->text, WIDEST_TEXT);
        g_autofree char *outcome = outcome_text(choice.outcome);
        fprintf(page->stream, "%s%s  is %s%s\n", page->faint, text, outcome, page->plain);
    } else {
        g_autofree char *name = symbol_text(findings, step->symbol), *function = function_title(moment_function(step));
        fprintf(page->stream, "%s%s%s, in %s\n", page->strong, name, page->plain, function);
    }
}

static void print_steps(const Page *page, const Findings *findings, const Violation *violation)
{
    int width = 0;
    for (size_t i = 0; i < violation->step_count; i++) {
        g_autofree char *place = place_text(event_position(violation->steps[i].event));
        width = MAX(width, display_width(place));
    }
    if (violation->step_count)
        fputs("  The last matches and decisions before it:\n", page->stream);
    for (size_t i = 0; i < violation->step_count; i++)
        print_step(page, findings, &violation->steps[i], width);
}

void check_print_violation(const Page *page, const Findings *findings, const Violation *violation, bool in_full)
{
    print_headline(page, findings, violation, in_full);
    print_stack(page, violation, in_full);
    print_steps(page, findings, violation);
    if (violation->starts_again)
        fputs("  The expression had matched, and this would start it again. To allow that, write ( … )* around it.\n",
              page->stream);
}

static void print_matches(const Page *page, const Findings *findings, bool in_full)
{
    g_autofree char *matched = counted(findings->matched, findings->expression->has_points ? "step" : "call");
    g_autofree char *busy = grouped(findings->scopes_with_matches);
    g_autofree char *scopes = counted(findings->scopes, findings->per_call ? "call" : "thread");
    g_autofree char *function = printable(findings->per_call ? findings->per_call : "");
    const bool is_all = findings->scopes_with_matches == findings->scopes || !findings->matched;
    fprintf(page->stream, "Matched %s in %s%s%s%s%s", matched, is_all ? "" : busy, is_all ? "" : " of ", scopes,
            *function ? " of " : "", function);
    const guint count = findings->matched ? findings->expression->terms->len : 0;
    const guint shown = in_full ? count : MIN(count, NAMES_SHOWN);
    for (guint symbol = 0; symbol < shown; symbol++) {
        g_autofree char *name = symbol_text(findings, symbol), *times = grouped(findings->matches[symbol]);
        fprintf(page->stream, "%s %s %s", symbol ? "," : ":", times, name);
    }
    fputs(shown < count ? ", …\n" : ".\n", page->stream);
}

void check_print(const Page *page, const Findings *findings, guint most, bool in_full)
{
    const GPtrArray *violations = findings->violations;
    const guint shown = MIN(violations->len, most);
    for (guint i = 0; i < shown; i++) {
        check_print_violation(page, findings, violations->pdata[i], in_full);
        fputc('\n', page->stream);
    }
    print_rest(page, violations->len, shown, "--all");
    g_autofree char *total = counted(findings->violation_count, "violation");
    if (findings->violation_count)
        fprintf(page->stream, "%s%s.%s ", page->bad, total, page->plain);
    else if (findings->matched)
        fprintf(page->stream, "%sNo violation.%s ", page->good, page->plain);
    print_matches(page, findings, in_full);
}
