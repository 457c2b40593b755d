#include "render/inspect.h"

enum { MOST_ROWS = 60, MOST_OTHER_ROWS = 8, MOST_RARE_LINES = 8 };

static char *likelihood_text(double share)
{
    return share >= 0.001 ? g_strdup_printf("%.1f%%", 100 * share) : g_strdup_printf("%.1e", share);
}

static char *branches_text(guint count)
{
    return g_strdup_printf("%u taken branch%s", count, count == 1 ? "" : "es");
}

static const Move *last_move(const GArray *moves)
{
    return moves && moves->len ? &g_array_index(moves, Move, moves->len - 1) : NULL;
}

static void print_summary(const Page *page, const InspectReport *report)
{
    const Approaches *approaches = report->approaches;
    const Inspection *inspection = approaches->inspection;
    g_autofree char *source = record_source_text(report->totals),
                    *ending =
                        report->run ? ending_text(report->run->ending == ENDED_BY_SIGNAL, report->run->status) : NULL;
    fprintf(page->stream, "%s.%s%s%s\n", source, ending ? " The command " : "", ending ? ending : "",
            ending ? "." : "");
    if (inspection->suspect) {
        g_autofree char *line = place_text((Position){inspection->suspect->file, inspection->suspect->line, 0});
        g_autofree char *times = counted(inspection->hits, "time");
        const bool is_sampled = report->totals->is_sampled;
        fprintf(page->stream, "%s%s %s%s.%s\n", page->strong, line,
                inspection->hits                            ? is_sampled ? "was sampled " : "was reached "
                : record_totals_are_partial(report->totals) ? "is in no record, though it may have run"
                                                            : "was never reached",
                inspection->hits ? times : "", page->plain);
    }
    if (last_move(approaches->death)) {
        g_autofree char *place = move_place(last_move(approaches->death));
        fprintf(page->stream, "%sA signal killed process %u%s, which was last seen at %s%s.\n", page->bad,
                inspection->death.stack.process, page->plain, place,
                inspection->is_death_a_guess ? ", in one of its threads" : "");
        if (!inspection->suspect && last_move(approaches->death)->at.line)
            fprintf(page->stream, "Run it again with --at %s to compare this pass with the earlier ones.\n", place);
    } else if (!inspection->suspect) {
        fputs("No crash was recorded. Name a line with --at FILE:LINE.\n", page->stream);
    }
}

static void print_rare_lines(const Page *page, const InspectReport *report, LineText *text)
{
    const GArray *rare = report->approaches->rare;
    const guint shown = report->in_full ? rare->len : MIN(rare->len, MOST_RARE_LINES);
    if (shown)
        fprintf(page->stream, "\n%sUnusual on that path%s, with the share of passes that had each:\n", page->strong,
                page->plain);
    for (guint i = 0; i < shown; i++) {
        const RareLine *line = &g_array_index(rare, RareLine, i);
        g_autofree char *share = likelihood_text(line->share), *place = move_place(&line->move);
        g_autofree char *source = move_source(&line->move, text);
        fprintf(page->stream, "  %7s  %s%s%s  %s\n", share, page->accent, place, page->plain, source);
    }
    print_rest(page, rare->len, shown, "--all");
}

/* Shows it up to where it joins the first, and one move more. */
static void print_other(const Page *page, const InspectReport *report, const FuzzyPath *path, LineText *text)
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
    fprintf(page->stream, "\n%sAnother way, with a likelihood of %s%s, as far as where it joins that one:\n",
            page->strong, likelihood, page->plain);
    moves_print(page, own, text, report->in_full ? G_MAXUINT : MOST_OTHER_ROWS);
}

void inspection_print(const Page *page, const InspectReport *report, LineText *text)
{
    const Approaches *approaches = report->approaches;
    print_summary(page, report);
    if (!approaches->concrete->len)
        return;
    const char *end = !approaches->is_at_line  ? "the signal"
                      : approaches->is_sampled ? "a sampled pass"
                                               : "the last pass";
    g_autofree char *branches = branches_text(approaches->branches);
    fprintf(page->stream, "\n%sConcrete path%s: the %s before %s\n", page->strong, page->plain, branches, end);
    moves_print(page, approaches->concrete, text, G_MAXUINT);
    for (guint i = 0; i < approaches->fuzzy->len; i++) {
        const FuzzyPath *path = &g_array_index(approaches->fuzzy, FuzzyPath, i);
        g_autofree char *length = branches_text(path->branches), *likelihood = likelihood_text(path->likelihood);
        if (i) {
            print_other(page, report, path, text);
        } else if (path->branches > approaches->branches || approaches->fuzzy->len > 1) {
            fprintf(page->stream, "\n%sFuzzy path%s: %s %s %s, with a likelihood of %s\n", page->strong, page->plain,
                    length, approaches->is_sampled ? "joined from samples, up to" : "before", end, likelihood);
            moves_print(page, path->moves, text, report->in_full ? G_MAXUINT : MOST_ROWS);
            print_rare_lines(page, report, text);
        }
    }
}

static Json *json_fuzzy_path(const FuzzyPath *path)
{
    Json *object = json_object_new_object();
    json_set(object, "likelihood", json_object_new_double(path->likelihood));
    json_set_number(object, "branches", path->branches);
    json_set(object, "latest", json_object_new_boolean(path->is_latest));
    json_set(object, "steps", json_moves(path->moves));
    return object;
}

Json *json_inspection(const InspectReport *report)
{
    const Approaches *approaches = report->approaches;
    Json *object = json_record_totals(report->totals, report->run), *fuzzy = json_object_new_array(),
         *rare = json_object_new_array();
    json_set_number(object, "hits", approaches->inspection->hits);
    json_set(object, "ends_at",
             approaches->concrete->len ? json_text(approaches->is_at_line ? "line" : "signal") : NULL);
    json_set(object, "concrete", json_moves(approaches->concrete));
    for (guint i = 0; i < approaches->fuzzy->len; i++)
        json_object_array_add(fuzzy, json_fuzzy_path(&g_array_index(approaches->fuzzy, FuzzyPath, i)));
    json_set(object, "fuzzy", fuzzy);
    for (guint i = 0; i < approaches->rare->len; i++) {
        Json *line = json_move(&g_array_index(approaches->rare, RareLine, i).move);
        json_set(line, "share", json_object_new_double(g_array_index(approaches->rare, RareLine, i).share));
        json_object_array_add(rare, line);
    }
    json_set(object, "unusual", rare);
    json_set(object, "death", last_move(approaches->death) ? json_move(last_move(approaches->death)) : NULL);
    return object;
}
