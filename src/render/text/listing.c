#include "render/text/listing.h"

#include "render/text/coverage/missing.h"
#include "render/text/verdicts.h"
#include "render/words.h"

enum { LONGEST_IN_FULL = 80, CONTEXT_LINES = 2, MOST_PATHS = 10, COUNT_WIDTH = 13, WIDEST_TEXT = 100 };

/* What the shown path does at a row. */
typedef struct {
    bool on_path;
    bool near_path;
    GArray *choices;
} Marking;

/* `markings` are by row. */
static Marking *marking_at(Marking *markings, const SourcePart *part, uint32_t line)
{
    const SourceRow *row = source_part_row(part, line);
    return row ? &markings[row - (const SourceRow *)part->rows->data] : NULL;
}

static void mark_line(Marking *markings, const SourcePart *part, uint32_t line)
{
    for (uint32_t near = line - CONTEXT_LINES; near != line + CONTEXT_LINES + 1; near++) {
        Marking *marking = marking_at(markings, part, near);
        if (marking) {
            marking->near_path = true;
            marking->on_path |= near == line;
        }
    }
}

static void mark_path(Marking *markings, const SourcePart *part, const Path *path)
{
    g_autoptr(GArray) lines = path_lines(path, part->path);
    for (guint i = 0; i < lines->len; i++)
        mark_line(markings, part, g_array_index(lines, uint32_t, i));
    g_autoptr(GArray) choices = path_choices(path);
    for (guint i = 0; i < choices->len; i++) {
        const Choice *choice = &g_array_index(choices, Choice, i);
        const Position at = choice->decision->at;
        Marking *marking = at.file == part->path ? marking_at(markings, part, at.line) : NULL;
        if (marking && !marking->choices)
            marking->choices = g_array_new(false, false, sizeof(Choice));
        if (marking)
            g_array_append_val(marking->choices, *choice);
    }
}

static void print_choices(const Console *console, const GArray *choices, int indent)
{
    for (guint i = 0; choices && i < choices->len; i++) {
        const Choice *choice = &g_array_index(choices, Choice, i);
        g_autofree char *text = printable_within(choice->decision->text, WIDEST_TEXT),
                        *outcome = outcome_text(choice->outcome);
        fprintf(console->stream, "%*s > %*s%s└ %s → %s%s\n", COUNT_WIDTH + 7, "", indent, "", console->accent, text,
                outcome, console->plain);
    }
}

static void print_row(const Console *console, const SourceRow *row, const Marking *marking, bool lacks_counts)
{
    g_autofree char *text = printable(row->text),
                    *count = row->is_counted ? count_or_ran(row->count, lacks_counts) : g_strdup("");
    fprintf(console->stream, "%s%*s%s %s%6u%s %s%c %s%s\n", row->is_counted && !row->count ? console->bad : "",
            COUNT_WIDTH, count, console->plain, console->faint, row->line, console->plain,
            marking->on_path ? console->strong : "", marking->on_path ? '>' : ' ', g_strchomp(text), console->plain);
    print_choices(console, marking->choices, (int)strspn(text, " "));
}

static void print_part(const Console *console, const Listing *listing, const SourcePart *part)
{
    g_autofree Marking *markings = g_new0(Marking, part->rows->len + 1);
    if (listing->shown)
        mark_path(markings, part, &listing->shown->path);

    const bool folds = listing->shown && !listing->in_full && part->rows->len > LONGEST_IN_FULL;
    g_autofree char *file = other_file_text(listing->profiled->function, (Position){.file = part->path});
    fprintf(console->stream, "\n%s%*s   line%s%s", console->faint, COUNT_WIDTH, "count", console->plain, file);
    fprintf(console->stream, *file && part->problem ? ", which %s\n" : "\n", part->problem);
    for (guint i = 0; i < part->rows->len; i++) {
        if (!folds || !i || markings[i].near_path)
            print_row(console, &g_array_index(part->rows, SourceRow, i), &markings[i], listing->profiled->lacks_counts);
        else if (i == 1 || markings[i - 1].near_path)
            fprintf(console->stream, "%*s%s      ⋮%s\n", COUNT_WIDTH, "", console->faint, console->plain);
        g_clear_pointer(&markings[i].choices, g_array_unref);
    }
}

static void print_caveats(const Console *console, const Listing *listing)
{
    const FunctionProfile *profiled = listing->profiled;
    g_autofree char *cold = counted(profiled->cold, "time");
    if (profiled->function->scheme.infers)
        fprintf(console->stream,
                "Its counts are estimates: path #%" G_GUINT64_FORMAT " is inferred from its callers' paths.\n",
                profiled->function->scheme.inferred);
    if (profiled->cold)
        fprintf(console->stream, "Its counts are too low: cold paths ran %s, and are not told apart.\n", cold);
    if (profiled->edge_counts && profiled->paths->len)
        fputs("Its calls and lines include an edge profile's, and its paths do not.\n", console->stream);
}

static void print_heading(const Console *console, const Listing *listing, const Feasibility *feasibility)
{
    const Function *function = listing->profiled->function;
    g_autofree char *name = printable(function->name), *place = place_text(function->at);
    g_autofree char *calls = calls_text_of(listing->profiled), *ran = grouped(listing->hot->whole_paths);
    mpz_t count;
    mpz_init_set(count, listing->hot->potential_paths);
    if (!listing->hot->functions_run)
        function_potential_paths(function, count);
    const bool has_size_cuts = mpz_sizeinbase(count, 2) > 64 && function->numbering->last_id != UINT64_MAX;
    mpz_sub_ui(count, count, feasibility->counts[VERDICT_INFEASIBLE]);
    g_autofree char *potential = grouped_big(count), *impossible = grouped(feasibility->counts[VERDICT_INFEASIBLE]);
    mpz_clear(count);
    fprintf(console->stream, "%s%s%s   %s%s%s   %s%s; ", console->strong, name, console->plain, console->accent, place,
            console->plain, profiled_is_estimate(listing->profiled) && !listing->profiled->lacks_counts ? "~" : "",
            calls);
    if (profiled_lacks_paths(listing->profiled))
        fprintf(console->stream, "an edge profile does not say which of its %s potential paths ran\n", potential);
    else
        fprintf(console->stream, "%s of %s potential paths ran\n", ran, potential);
    print_caveats(console, listing);
    if (feasibility->counts[VERDICT_INFEASIBLE])
        fprintf(console->stream, "It has %s more, which %s impossible.\n", impossible,
                feasibility->counts[VERDICT_INFEASIBLE] == 1 ? "is" : "are");
    if (has_size_cuts)
        fputs("It has more than 2^64 paths, so they are counted in pieces, between cuts.\n", console->stream);
    if (!listing->shown)
        return;
    g_autofree char *id = path_id(&listing->shown->path), *summary = path_summary(&listing->shown->path);
    g_autofree char *times = counted(listing->shown->count, "time"),
                    *cost = counted(listing->shown->path.cost, "instruction");
    fprintf(console->stream, "%sPath #%s%s, marked >: %s; %s; %s%s\n", console->strong, id, console->plain, summary,
            cost,
            listing->shown->is_estimate                                 ? "ran about "
            : listing->shown->count                                     ? "ran "
            : listing->profiled->cold || listing->profiled->edge_counts ? "not seen to run"
                                                                        : "never ran",
            listing->shown->count ? times : "");
    const Path *shown = &listing->shown->path;
    const PathVerdict *path_verdict =
        shown->site == NO_NODE && !listing->shown->count ? feasibility_find(feasibility, shown->number) : NULL;
    if (path_verdict)
        print_path_verdict(console, function, path_verdict);
}

static void print_paths(const Console *console, const Listing *listing)
{
    const GArray *ranked = listing->hot->ranked;
    const guint listed = listing->in_full ? ranked->len : MIN(ranked->len, MOST_PATHS);
    if (listed)
        fprintf(console->stream, "\n%s%*s  share   path%s\n", console->faint, COUNT_WIDTH, "count", console->plain);
    for (guint i = 0; i < listed; i++) {
        const HotPath *hot = &g_array_index(ranked, HotPath, i);
        g_autofree char *count = count_text(hot->counted), *id = path_id(&hot->counted->path);
        g_autofree char *summary = path_summary(&hot->counted->path);
        fprintf(console->stream, "%*s %5.1f%% %c #%s  %s\n", COUNT_WIDTH, count,
                100 * hot_share(listing->hot, hot->weight), hot->counted == listing->shown ? '>' : ' ', id, summary);
    }
    if (listed < ranked->len)
        fprintf(console->stream, "%*s          … %u more; --all lists them\n", COUNT_WIDTH, "", ranked->len - listed);
}

static void print_mcdc(const Console *console, const Listing *listing)
{
    Totals totals = {.mcdc_is_lower_bound = conditions_are_lower_bound(listing->conditions)};
    mcdc_in_file(&totals.kinds[KIND_MCDC], &(FileCounts){.conditions = (GArray *)listing->conditions});
    guint unshown = 0;
    g_autofree char *ratio = ratio_text(&totals, KIND_MCDC);
    if (listing->conditions->len)
        fprintf(console->stream, "\n%sMC/DC:%s %s shown to matter\n", console->strong, console->plain, ratio);
    const guint most = listing->in_full ? G_MAXUINT : MOST_PATHS;
    for (guint i = 0; i < listing->conditions->len; i++) {
        const ConditionCount *condition = &g_array_index(listing->conditions, ConditionCount, i);
        g_autofree char *text =
            !condition_is_covered(condition) && ++unshown <= most ? unshown_text(condition, in_backquotes) : NULL;
        if (text)
            remark_print(console, &(Remark){.at = condition_decision(condition)->at, .text = text});
    }
    print_rest(console, unshown, most, "--all");
}

void listing_print(const Console *console, const Listing *listing)
{
    g_auto(Feasibility) feasibility = feasibility_of(listing->profiled);
    g_autoptr(GArray) dead = dead_outcomes(&feasibility);
    print_heading(console, listing, &feasibility);
    for (guint i = 0; i < listing->source->len; i++)
        print_part(console, listing, &g_array_index(listing->source, SourcePart, i));
    print_paths(console, listing);
    print_mcdc(console, listing);
    print_dead_outcomes(console, dead, G_MAXUINT);
}
