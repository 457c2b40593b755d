#include "render/listing.h"

#include "render/rulings.h"

enum { LONGEST_IN_FULL = 80, CONTEXT_LINES = 2, MOST_PATHS = 10, COUNT_WIDTH = 13, WIDEST_TEXT = 100 };

typedef struct {
    const LineCount *count;
    bool on_path;
    bool near_path;
    GArray *choices;
} Row;

typedef struct {
    uint32_t first_line, count;
    Row *rows;
} Rows;

static Row *row_at(const Rows *rows, uint32_t line)
{
    return line - rows->first_line < rows->count ? &rows->rows[line - rows->first_line] : NULL;
}

static void mark_line(const Rows *rows, uint32_t line)
{
    Row *row = row_at(rows, line);
    if (!row)
        return;
    row->on_path = true;
    for (uint32_t near = line - CONTEXT_LINES; near != line + CONTEXT_LINES + 1; near++)
        if (row_at(rows, near))
            row_at(rows, near)->near_path = true;
}

static void mark_path(const Rows *rows, const Path *path)
{
    const Function *function = path->function;
    g_autoptr(GArray) lines = path_lines(path);
    for (guint i = 0; i < lines->len; i++)
        mark_line(rows, g_array_index(lines, uint32_t, i));
    g_autoptr(GArray) choices = path_choices(path);
    for (guint i = 0; i < choices->len; i++) {
        const Choice *choice = &g_array_index(choices, Choice, i);
        Row *row = choice->decision->at.file == function->at.file ? row_at(rows, choice->decision->at.line) : NULL;
        if (row && !row->choices)
            row->choices = g_array_new(false, false, sizeof(Choice));
        if (row)
            g_array_append_val(row->choices, *choice);
    }
}

static void print_choices(const Page *page, const Row *row, int indent)
{
    for (guint i = 0; row->choices && i < row->choices->len; i++) {
        const Choice *choice = &g_array_index(row->choices, Choice, i);
        g_autofree char *text = printable_within(choice->decision->text, WIDEST_TEXT),
                        *outcome = outcome_text(choice->outcome);
        fprintf(page->stream, "%*s > %*s%s└ %s → %s%s\n", COUNT_WIDTH + 7, "", indent, "", page->accent, text, outcome,
                page->plain);
    }
}

static void print_row(const Page *page, const Listing *listing, const Row *row, uint32_t line)
{
    const bool has_text = listing->lines && line - 1 < listing->lines->len;
    g_autofree char *text = printable(has_text ? listing->lines->pdata[line - 1] : "");
    g_autofree char *count = row->count ? grouped(row->count->count) : g_strdup("");
    fprintf(page->stream, "%s%*s%s %s%6u%s %s%c %s%s\n", row->count && !row->count->count ? page->bad : "", COUNT_WIDTH,
            count, page->plain, page->faint, line, page->plain, row->on_path ? page->strong : "",
            row->on_path ? '>' : ' ', g_strchomp(text), page->plain);
    print_choices(page, row, (int)strspn(text, " "));
}

static void print_source(const Page *page, const Listing *listing)
{
    const Function *function = listing->subject->function;
    const GArray *counts = listing->counts->lines;
    /* #line can put the closing brace anywhere. */
    const uint32_t last_counted = counts->len ? g_array_index(counts, LineCount, counts->len - 1).line : 0;
    const uint32_t last_known = listing->lines ? listing->lines->len : last_counted;
    const uint32_t last_line = MAX(function->at.line, MIN(function->end_line, last_known));
    Rows rows = {function->at.line, last_line - function->at.line + 1, NULL};
    g_autofree Row *storage = rows.rows = g_new0(Row, rows.count);
    g_assert(storage);
    for (guint i = 0; i < counts->len; i++)
        if (row_at(&rows, g_array_index(counts, LineCount, i).line))
            row_at(&rows, g_array_index(counts, LineCount, i).line)->count = &g_array_index(counts, LineCount, i);
    if (listing->shown)
        mark_path(&rows, &listing->shown->path);

    const bool folds = listing->shown && !listing->in_full && rows.count > LONGEST_IN_FULL;
    fprintf(page->stream, "\n%s%*s   line%s\n", page->faint, COUNT_WIDTH, "count", page->plain);
    for (uint32_t i = 0; i < rows.count; i++) {
        const Row *row = &storage[i];
        if (folds && i && !row->near_path) {
            if (i == 1 || row[-1].near_path)
                fprintf(page->stream, "%*s%s      ⋮%s\n", COUNT_WIDTH, "", page->faint, page->plain);
        } else if (listing->lines || row->count || row->on_path) {
            print_row(page, listing, row, rows.first_line + i);
        }
        if (row->choices)
            g_array_unref(row->choices);
    }
}

static void print_decisions_if_some_are_elsewhere(const Page *page, const Path *path)
{
    g_autoptr(GArray) choices = path_choices(path);
    for (guint i = 0; i < choices->len; i++) {
        if (g_array_index(choices, Choice, i).decision->at.file != path->function->at.file) {
            fputs("\nThe path also passes through other files. All its decisions:\n", page->stream);
            print_decisions(page, path, 2, G_MAXUINT);
            return;
        }
    }
}

static void print_caveats(const Page *page, const Listing *listing)
{
    const Subject *subject = listing->subject;
    g_autofree char *cold = counted(subject->cold, "time");
    if (subject->function->scheme.infers)
        fprintf(page->stream,
                "Its counts are estimates: path #%" G_GUINT64_FORMAT " is inferred from its callers' paths.\n",
                subject->function->scheme.inferred);
    if (subject->cold)
        fprintf(page->stream, "Its counts are too low: cold paths ran %s, and are not told apart.\n", cold);
    if (subject->edge_counts && subject->paths->len)
        fputs("Its calls and lines include an edge profile's, and its paths do not.\n", page->stream);
}

static void print_heading(const Page *page, const Listing *listing, const Feasibility *feasibility)
{
    const Function *function = listing->subject->function;
    g_autofree char *name = printable(function->name), *place = place_text(function->at);
    g_autofree char *calls = counted(listing->subject->calls, "call"), *ran = grouped(listing->hot->whole_paths);
    mpz_t count;
    mpz_init_set(count, listing->hot->potential_paths);
    if (!listing->hot->functions_run)
        function_potential_paths(function, count);
    const bool has_size_cuts = mpz_sizeinbase(count, 2) > 64 && function->numbering->last_id != UINT64_MAX;
    mpz_sub_ui(count, count, feasibility->counts[VERDICT_INFEASIBLE]);
    g_autofree char *potential = grouped_big(count), *impossible = grouped(feasibility->counts[VERDICT_INFEASIBLE]);
    mpz_clear(count);
    fprintf(page->stream, "%s%s%s   %s%s%s   %s%s; ", page->strong, name, page->plain, page->accent, place, page->plain,
            subject_is_estimate(listing->subject) ? "~" : "", calls);
    if (subject_lacks_paths(listing->subject))
        fprintf(page->stream, "an edge profile does not say which of its %s potential paths ran\n", potential);
    else
        fprintf(page->stream, "%s of %s potential paths ran\n", ran, potential);
    print_caveats(page, listing);
    if (feasibility->counts[VERDICT_INFEASIBLE])
        fprintf(page->stream, "It has %s more, which are impossible.\n", impossible);
    if (has_size_cuts)
        fputs("It has more than 2^64 paths, so they are counted in pieces, between cuts.\n", page->stream);
    if (!listing->shown)
        return;
    g_autofree char *id = path_id(&listing->shown->path), *summary = path_summary(&listing->shown->path);
    g_autofree char *times = counted(listing->shown->count, "time"),
                    *cost = counted(listing->shown->path.cost, "instruction");
    fprintf(page->stream, "%sPath #%s%s, marked >: %s; %s; %s%s\n", page->strong, id, page->plain, summary, cost,
            listing->shown->is_estimate                               ? "ran about "
            : listing->shown->count                                   ? "ran "
            : listing->subject->cold || listing->subject->edge_counts ? "not seen to run"
                                                                      : "never ran",
            listing->shown->count ? times : "");
    const Path *shown = &listing->shown->path;
    const Ruling *ruling =
        shown->site == NO_NODE && !listing->shown->count ? feasibility_find(feasibility, shown->number) : NULL;
    if (ruling)
        print_ruling(page, function, ruling);
}

static void print_paths(const Page *page, const Listing *listing)
{
    const GArray *ranked = listing->hot->ranked;
    const guint listed = listing->in_full ? ranked->len : MIN(ranked->len, MOST_PATHS);
    if (listed)
        fprintf(page->stream, "\n%s%*s  share   path%s\n", page->faint, COUNT_WIDTH, "count", page->plain);
    for (guint i = 0; i < listed; i++) {
        const HotPath *hot = &g_array_index(ranked, HotPath, i);
        g_autofree char *count = count_text(hot->counted), *id = path_id(&hot->counted->path);
        g_autofree char *summary = path_summary(&hot->counted->path);
        fprintf(page->stream, "%*s %5.1f%% %c #%s  %s\n", COUNT_WIDTH, count,
                100 * hot_share(listing->hot, hot->weight), hot->counted == listing->shown ? '>' : ' ', id, summary);
    }
    if (listed < ranked->len)
        fprintf(page->stream, "%*s          … %u more; --all lists them\n", COUNT_WIDTH, "", ranked->len - listed);
}

void listing_print(const Page *page, const Listing *listing)
{
    g_auto(Feasibility) feasibility = feasibility_of(listing->subject);
    g_autoptr(GArray) dead = dead_outcomes(&feasibility);
    print_heading(page, listing, &feasibility);
    print_source(page, listing);
    if (listing->shown)
        print_decisions_if_some_are_elsewhere(page, &listing->shown->path);
    print_paths(page, listing);
    print_dead_outcomes(page, dead, G_MAXUINT);
}
