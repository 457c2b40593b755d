#include "render/sequences.h"

#include "analysis/sequences/spelling.h"

enum { WIDEST_CONDITION = 72, DEEPEST = 20 };

static char *step_words(const SpelledStep *step)
{
    g_autofree char *function = function_title(step->event->function);
    switch (step->event->kind) {
    case EVENT_DECISION:
        return printable_within(step->choice.decision->text, WIDEST_CONDITION);
    case EVENT_CALL:
        return g_strconcat("call ", function, NULL);
    case EVENT_RETURN:
        return g_strconcat("return from ", function, NULL);
    case EVENT_TURN:
        return g_strdup("next turn");
    default:
        return g_strconcat("jump out of ", function, NULL);
    }
}

/* A call is shown among its caller's steps. */
static unsigned level_of(const SpelledStep *step)
{
    return step->depth - (step->event->kind == EVENT_CALL);
}

static void print_step(const Page *page, const SpelledStep *step, int place_width)
{
    g_autofree char *place = place_text(step->at), *words = step_words(step);
    const int padding = place_width - (int)g_utf8_strlen(place, -1) + 2 * (int)MIN(level_of(step), DEEPEST);
    fprintf(page->stream, "  %s%s%s  %*s", page->faint, place, page->plain, padding, "");
    if (!step->choice.decision) {
        fprintf(page->stream, "%s%s%s\n", page->accent, words, page->plain);
        return;
    }
    g_autofree char *outcome = outcome_text(step->choice.outcome);
    fprintf(page->stream, "%s  %s%s%s\n", words, outcome_colour(page, outcome), outcome, page->plain);
}

static void print_steps(const Page *page, const SpelledStep *steps, guint count)
{
    int place_width = 0;
    for (guint i = 0; i < count; i++) {
        g_autofree char *place = place_text(steps[i].at);
        place_width = MAX(place_width, (int)g_utf8_strlen(place, -1));
    }
    for (guint i = 0; i < count; i++)
        print_step(page, &steps[i], place_width);
}

static void print_sequence(const Page *page, const Sequences *sequences, const Sequence *sequence)
{
    g_autoptr(GArray) steps = specimen_spell(sequence->specimen, sequences->windows);
    const SpelledStep *first = (const SpelledStep *)steps->data;
    const guint period = spelling_period(steps);
    g_autofree char *times = counted(sequence->count, "time"), *function = function_title(first->event->function);
    fprintf(page->stream, "\n%s%.1f%% of the decisions, %s%s, starting in %s\n", page->strong,
            100 * sequence_share(sequences, sequence), times, page->plain, function);
    print_steps(page, first, period);
    if (period < steps->len)
        fprintf(page->stream, "  %s… and round again, to %u decisions%s\n", page->faint, sequences->windows->length,
                page->plain);
}

static void print_summary(const Page *page, const Sequences *sequences)
{
    const guint count = sequences->hottest->len;
    g_autofree char *listed = counted(count, "sequence"), *all = counted(sequences->windows->decisions, "decision");
    fprintf(page->stream, "%s%s of %u decisions cover%s %.1f%% of the trace's %s.%s\n", page->strong, listed,
            sequences->windows->length, count == 1 ? "s" : "",
            percent_of(sequences->covered, sequences->windows->decisions), all, page->plain);
    fprintf(page->stream, "Counts are exact, of occurrences that do not overlap.%s\n",
            count == 1 ? "" : " Two sequences may overlap, so do not add their shares.");
}

void sequences_print(const Page *page, const Sequences *sequences)
{
    g_autofree char *all = counted(sequences->windows->decisions, "decision");
    g_autofree char *shortfall = counted(sequences->census->shortfall, "occurrence");
    if (sequences->hottest->len)
        print_summary(page, sequences);
    else
        fprintf(page->stream,
                "Among the trace's %s, no sequence of %u that crosses a call or a loop turn was seen twice.\n"
                "Try a smaller --length.\n",
                all, sequences->windows->length);
    if (sequences->census->shortfall)
        fprintf(page->stream, "The search kept only the commonest, so its ranking may be out by %s.\n", shortfall);
    for (guint i = 0; i < sequences->hottest->len; i++)
        print_sequence(page, sequences, &g_array_index(sequences->hottest, Sequence, i));
}
