#include "render/text/inspect.h"

#include "render/text/records.h"
#include "render/words.h"

enum { MOST_ROWS = 60, MOST_OTHER_ROWS = 8, MOST_RARE_LINES = 8 };

static char *likelihood_text(double share)
{
    return share >= 0.001 ? g_strdup_printf("%.1f%%", 100 * share) : g_strdup_printf("%.1e", share);
}

static char *branches_text(guint count)
{
    return g_strdup_printf("%u taken branch%s", count, count == 1 ? "" : "es");
}

static void print_summary(const Console *console, const InspectReport *report)
{
    const Approaches *approaches = report->approaches;
    const Inspection *inspection = approaches->inspection;
    g_autofree char *source = record_source_text(report->totals),
                    *ending =
                        report->run ? ending_text(report->run->ending == ENDED_BY_SIGNAL, report->run->status) : NULL;
    fprintf(console->stream, "%s.%s%s%s\n", source, ending ? " The command " : "", ending ? ending : "",
            ending ? "." : "");
    if (inspection->suspect) {
        g_autofree char *line = place_text((Position){inspection->suspect->file, inspection->suspect->line, 0});
        g_autofree char *times = counted(inspection->hits, "time");
        const bool is_sampled = report->totals->is_sampled;
        fprintf(console->stream, "%s%s %s%s.%s\n", console->strong, line,
                inspection->hits                            ? is_sampled ? "was sampled " : "was reached "
                : record_totals_are_partial(report->totals) ? "is in no record, though it may have run"
                                                            : "was never reached",
                inspection->hits ? times : "", console->plain);
    }
    if (last_move(approaches->death)) {
        g_autofree char *place = move_place(last_move(approaches->death));
        fprintf(console->stream, "%sA signal killed process %u%s, which was last seen at %s%s.\n", console->bad,
                inspection->death.stack.process, console->plain, place,
                inspection->is_death_a_guess ? ", in one of its threads" : "");
        if (!inspection->suspect && last_move(approaches->death)->at.line)
            fprintf(console->stream, "Run it again with --at %s to compare this pass with the earlier ones.\n", place);
    } else if (!inspection->suspect) {
        fputs("No crash was recorded. Name a line with --at FILE:LINE.\n", console->stream);
    }
}

static void print_rare_lines(const Console *console, const InspectReport *report, LineText *text)
{
    const GArray *rare = report->approaches->rare;
    const guint shown = report->in_full ? rare->len : MIN(rare->len, MOST_RARE_LINES);
    if (shown)
        fprintf(console->stream, "\n%sUnusual on that path%s, with the share of passes that had each:\n",
                console->strong, console->plain);
    for (guint i = 0; i < shown; i++) {
        const RareLine *line = &g_array_index(rare, RareLine, i);
        g_autofree char *share = likelihood_text(line->share), *place = move_place(&line->move);
        g_autofree char *source = move_source(&line->move, text);
        fprintf(console->stream, "  %7s  %s%s%s  %s\n", share, console->accent, place, console->plain, source);
    }
    print_rest(console, rare->len, shown, "--all");
}

/* Shows it up to where it joins the first, and one move more. */
static void print_other(const Console *console, const InspectReport *report, const FuzzyPath *path, LineText *text)
{
    const GArray *first = g_array_index(report->approaches->fuzzy, FuzzyPath, 0).moves;
    guint shared = 0;
    for (; shared < MIN(first->len, path->moves->len); shared++) {
        const Move *left = last_move(first) - shared, *right = last_move(path->moves) - shared;
        if (left->address != right->address || left->kind != right->kind)
            break;
    }
    g_autofree char *likelihood = likelihood_text(path->likelihood);
    g_autoptr(GArray) own = g_array_copy(path->moves);
    g_array_set_size(own, MIN(own->len, own->len - shared + 1));
    fprintf(console->stream, "\n%sAnother way, with a likelihood of %s%s, as far as where it joins that one:\n",
            console->strong, likelihood, console->plain);
    moves_print(console, own, text, report->in_full ? G_MAXUINT : MOST_OTHER_ROWS);
}

void inspection_print(const Console *console, const InspectReport *report, LineText *text)
{
    const Approaches *approaches = report->approaches;
    print_summary(console, report);
    if (!approaches->concrete->len)
        return;
    const char *end = !approaches->is_at_line  ? "the signal"
                      : approaches->is_sampled ? "a sampled pass"
                                               : "the last pass";
    g_autofree char *branches = branches_text(approaches->branches);
    fprintf(console->stream, "\n%sConcrete path%s: the %s before %s\n", console->strong, console->plain, branches, end);
    moves_print(console, approaches->concrete, text, G_MAXUINT);
    for (guint i = 0; i < approaches->fuzzy->len; i++) {
        const FuzzyPath *path = &g_array_index(approaches->fuzzy, FuzzyPath, i);
        g_autofree char *length = branches_text(path->branches), *likelihood = likelihood_text(path->likelihood);
        if (i) {
            print_other(console, report, path, text);
        } else if (path->branches > approaches->branches || approaches->fuzzy->len > 1) {
            fprintf(console->stream, "\n%sFuzzy path%s: %s %s %s, with a likelihood of %s\n", console->strong,
                    console->plain, length, approaches->is_sampled ? "joined from samples, up to" : "before", end,
                    likelihood);
            moves_print(console, path->moves, text, report->in_full ? G_MAXUINT : MOST_ROWS);
            print_rare_lines(console, report, text);
        }
    }
}
