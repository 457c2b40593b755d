#include "render/listing.h"

#include "render/rulings.h"

enum { LONGEST_IN_FULL = 80, CONTEXT_LINES = 2, MOST_PATHS = 10, COUNT_WIDTH = 13, WIDEST_TEXT = 100 };

typedef struct {
    uint32_t line;
    const LineCount *count;
    bool on_path;
    bool near_path;
    GArray *choices;
} Row;

static int compare_rows(const void *left, const void *right)
{
    return COMPARE(((const Row *)left)->line, ((const Row *)right)->line);
}

static void row_clear(void *row)
{
    g_clear_pointer(&((Row *)row)->choices, g_array_unref);
}

static Row *row_at(const GArray *rows, uint32_t line)
{
    return rows->len ? bsearch(&(Row){.line = line}, rows->data, rows->len, sizeof(Row), compare_rows) : NULL;
}

static void add_row(GArray *rows, uint32_t line)
{
    if (line)
        g_array_append_vals(rows, &(Row){.line = line}, 1);
}

/* In order. In its own file a function has a row for each line of text; elsewhere, only for those with code. */
static GArray *rows_of(const Listing *listing, const ListedFile *file)
{
    const Function *function = listing->subject->function;
    const GArray *counts = file->counts->lines;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Row));
    g_autoptr(GArray) passed = listing->shown ? path_lines(&listing->shown->path, file->counts->path) : NULL;
    /* #line can put the closing brace anywhere. */
    const uint32_t last =
        file->lines && file->counts->path == function->at.file ? MIN(function->end_line, file->lines->len) : 0;
    for (uint32_t line = function->at.line; line <= last; line++)
        add_row(all, line);
    for (guint i = 0; i < counts->len; i++)
        add_row(all, g_array_index(counts, LineCount, i).line);
    for (guint i = 0; passed && i < passed->len; i++)
        add_row(all, g_array_index(passed, uint32_t, i));
    g_array_sort(all, compare_rows);

    GArray *rows = g_array_new(false, false, sizeof(Row));
    g_array_set_clear_func(rows, row_clear);
    for (guint i = 0; i < all->len; i++)
        if (!i || g_array_index(all, Row, i).line != g_array_index(all, Row, i - 1).line)
            add_row(rows, g_array_index(all, Row, i).line);
    for (guint i = 0; i < counts->len; i++)
        row_at(rows, g_array_index(counts, LineCount, i).line)->count = &g_array_index(counts, LineCount, i);
    return rows;
}

static void mark_line(const GArray *rows, uint32_t line)
{
    for (uint32_t near = line - CONTEXT_LINES; near != line + CONTEXT_LINES + 1; near++) {
        Row *row = row_at(rows, near);
        if (row) {
            row->near_path = true;
            row->on_path |= near == line;
        }
    }
}

static void mark_path(const GArray *rows, const Path *path, const char *file)
{
    g_autoptr(GArray) lines = path_lines(path, file);
    for (guint i = 0; i < lines->len; i++)
        mark_line(rows, g_array_index(lines, uint32_t, i));
    g_autoptr(GArray) choices = path_choices(path);
    for (guint i = 0; i < choices->len; i++) {
        const Choice *choice = &g_array_index(choices, Choice, i);
        Row *row = choice->decision->at.file == file ? row_at(rows, choice->decision->at.line) : NULL;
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

static void print_row(const Page *page, const GPtrArray *lines, const Row *row)
{
    g_autofree char *text = printable(lines && row->line - 1 < lines->len ? lines->pdata[row->line - 1] : "");
    g_autofree char *count = row->count ? grouped(row->count->count) : g_strdup("");
    fprintf(page->stream, "%s%*s%s %s%6u%s %s%c %s%s\n", row->count && !row->count->count ? page->bad : "", COUNT_WIDTH,
            count, page->plain, page->faint, row->line, page->plain, row->on_path ? page->strong : "",
            row->on_path ? '>' : ' ', g_strchomp(text), page->plain);
    print_choices(page, row, (int)strspn(text, " "));
}

static void print_source(const Page *page, const Listing *listing, const ListedFile *file)
{
    g_autoptr(GArray) rows = rows_of(listing, file);
    if (listing->shown)
        mark_path(rows, &listing->shown->path, file->counts->path);

    const bool folds = listing->shown && !listing->in_full && rows->len > LONGEST_IN_FULL;
    g_autofree char *name = other_file_text(listing->subject->function, (Position){.file = file->counts->path});
    fprintf(page->stream, "\n%s%*s   line%s%s%s%s\n", page->faint, COUNT_WIDTH, "count", page->plain, *name ? " " : "",
            name, *name && !file->lines ? ", whose source is missing or has changed" : "");
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        if (!folds || !i || row->near_path)
            print_row(page, file->lines, row);
        else if (i == 1 || row[-1].near_path)
            fprintf(page->stream, "%*s%s      ⋮%s\n", COUNT_WIDTH, "", page->faint, page->plain);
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
    for (guint i = 0; i < listing->files->len; i++)
        print_source(page, listing, &g_array_index(listing->files, ListedFile, i));
    print_paths(page, listing);
    print_dead_outcomes(page, dead, G_MAXUINT);
}
