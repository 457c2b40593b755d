#include "render/text/sequences.h"

#include "analysis/sequences/spelling.h"
#include "render/words.h"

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

static void print_step(const Console *console, const SpelledStep *step, int place_width)
{
    g_autofree char *place = place_text(step->at), *words = step_words(step);
    const int padding = place_width - (int)g_utf8_strlen(place, -1) + 2 * (int)MIN(level_of(step), DEEPEST);
    fprintf(console->stream, "  %s%s%s  %*s", console->faint, place, console->plain, padding, "");
    if (!step->choice.decision) {
        fprintf(console->stream, "%s%s%s\n", console->accent, words, console->plain);
        return;
    }
    g_autofree char *outcome = outcome_text(step->choice.outcome);
    fprintf(console->stream, "%s  %s%s%s\n", words, outcome_colour(console, outcome), outcome, console->plain);
}

static void print_steps(const Console *console, const SpelledStep *steps, guint count)
{
    int place_width = 0;
    for (guint i = 0; i < count; i++) {
        g_autofree char *place = place_text(steps[i].at);
        place_width = MAX(place_width, (int)g_utf8_strlen(place, -1));
    }
    for (guint i = 0; i < count; i++)
        print_step(console, &steps[i], place_width);
}

static void print_sequence(const Console *console, const Sequences *sequences, const Sequence *sequence)
{
    g_autoptr(GArray) steps = stored_window_spell(sequence->stored_window, sequences->windows);
    const SpelledStep *first = (const SpelledStep *)steps->data;
    const guint period = spelling_period(steps);
    g_autofree char *times = counted(sequence->count, "time"), *function = function_title(first->event->function);
    fprintf(console->stream, "\n%s%.1f%% of the decisions, %s%s, starting in %s\n", console->strong,
            100 * sequence_share(sequences, sequence), times, console->plain, function);
    print_steps(console, first, period);
    if (period < steps->len)
        fprintf(console->stream, "  %s… and round again, to %u decisions%s\n", console->faint,
                sequences->windows->length, console->plain);
}

static void print_summary(const Console *console, const Sequences *sequences)
{
    const guint count = sequences->hottest->len;
    g_autofree char *listed = counted(count, "sequence"), *all = counted(sequences->windows->decisions, "decision");
    fprintf(console->stream, "%s%s of %u decisions cover%s %.1f%% of the trace's %s.%s\n", console->strong, listed,
            sequences->windows->length, count == 1 ? "s" : "",
            percent_of(sequences->covered, sequences->windows->decisions), all, console->plain);
    fprintf(console->stream, "Counts are exact, of occurrences that do not overlap.%s\n",
            count == 1 ? "" : " Two sequences may overlap, so do not add their shares.");
}

void sequences_print(const Console *console, const Sequences *sequences)
{
    g_autofree char *all = counted(sequences->windows->decisions, "decision");
    g_autofree char *shortfall = counted(sequences->heavy_hitters->shortfall, "occurrence");
    if (sequences->hottest->len)
        print_summary(console, sequences);
    else
        fprintf(console->stream,
                "Among the trace's %s, no sequence of %u that crosses a call or a loop turn was seen twice.\n"
                "Try a smaller --length.\n",
                all, sequences->windows->length);
    if (sequences->heavy_hitters->shortfall)
        fprintf(console->stream, "The search kept only the commonest, so its ranking may be out by %s.\n", shortfall);
    for (guint i = 0; i < sequences->hottest->len; i++)
        print_sequence(console, sequences, &g_array_index(sequences->hottest, Sequence, i));
}
