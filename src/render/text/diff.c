#include "render/text/diff.h"

#include "model/map/metrics.h"
#include "render/text/events.h"
#include "render/words.h"

#include <math.h>

enum { MOST_IN_FINDING = 4, MOST_NAMED = 8, WIDEST_CAUSE = 60, LONG_LIST = 100 };

static char *times_text(double count)
{
    g_autofree char *digits = count < 0.95 ? g_strdup_printf("%.1f", count) : grouped((uint64_t)llround(count));
    return g_strconcat(digits, "×", NULL);
}

static char *weight_text(const Diff *diff, double weight)
{
    return diff->by == BY_WORK ? grouped((uint64_t)llround(weight)) : amount_text(weight, diff->by);
}

char *diff_summary(const Diff *diff)
{
    const Comparison *comparison = diff->comparison;
    const double before = comparison->criteria.sides[0]->weight, after = comparison->criteria.sides[1]->weight;
    g_autofree char *first = printable(diff->names[0]), *second = printable(diff->names[1]);
    g_autofree char *ours = counted(comparison->only[0], "path"), *theirs = grouped(comparison->only[1]),
                    *changed = grouped(comparison->changed);
    g_autofree char *from = weight_text(diff, before), *to = weight_text(diff, after);
    GString *text = g_string_new("");
    if (comparison->criteria.is_absolute)
        g_string_append_printf(text, "The %s went from %s to %s, by %+.1f%%. ", metric_names[diff->by], from, to,
                               fabs(after - before) < before / 2000 ? 0 : 100 * (after - before) / fmax(before, 1));
    if (comparison->findings->len)
        g_string_append_printf(text, "%s ran only in %s, and %s only in %s; %s changed.", ours, first, theirs, second,
                               changed);
    else
        g_string_append_printf(text, "No difference between %s and %s stands out%s.", first, second,
                               comparison_differs(comparison) ? " in the code that they share" : "");
    return g_string_free(text, false);
}

static char *cause_text(const Diff *diff, const Change *change)
{
    const double each[] = {change->weights[0] / change->counts[0], change->weights[1] / change->counts[1]};
    g_autofree char *before = amount_text(each[0], diff->by), *after = amount_text(each[1], diff->by);
    g_autofree char *costing =
        g_strdup_printf("costing %s, %s → %s each", each[1] > each[0] ? "more" : "less", before, after);
    const char *running = change->counts[1] > change->counts[0] ? "running more often" : "running less often";
    return g_strconcat(", by ", change->cause & BY_COUNT ? running : "",
                       change->cause == BY_COUNT_AND_COST ? " and " : "", change->cause & BY_COST ? costing : "", NULL);
}

char *change_text(const Diff *diff, const Change *change)
{
    const Criteria *criteria = &diff->comparison->criteria;
    g_autofree char *before = times_text(change->counts[0]), *after = times_text(change->counts[1]);
    g_autofree char *size = weight_text(diff, change->size);
    g_autofree char *cause = diff->by == BY_WORK ? g_strdup("") : cause_text(diff, change);
    if (criteria->is_absolute)
        return g_strdup_printf("%s → %s, %s %c%s%s", before, after, metric_names[diff->by],
                               change->weights[1] > change->weights[0] ? '+' : '-', size, cause);
    return g_strdup_printf("%s → %s, %.1f%% → %.1f%% of the work", before, after,
                           100 * criteria_size(criteria, 0, change->weights[0]),
                           100 * criteria_size(criteria, 1, change->weights[1]));
}

static void print_novelty(const Console *console, const Diff *diff, const Novelty *novelty, guint most)
{
    g_autofree char *name = printable(diff->names[novelty->side]), *times = times_text(novelty->count);
    g_autofree char *size = weight_text(diff, novelty->weight);
    fprintf(console->stream, "    %sonly in %s%s: %s, on", novelty->side ? console->good : console->bad, name,
            console->plain, times);
    for (guint i = 0; i < MIN(most, novelty->path_spectra->len); i++) {
        g_autofree char *id = path_id(&((const PathSpectrum *)novelty->path_spectra->pdata[i])->counted->path);
        fprintf(console->stream, " #%s", id);
    }
    if (novelty->path_spectra->len > most)
        fprintf(console->stream, " and %u more", novelty->path_spectra->len - most);
    if (diff->comparison->criteria.is_absolute)
        fprintf(console->stream, ", %s %c%s", metric_names[diff->by], novelty->side ? '+' : '-', size);
    fputc('\n', console->stream);
    print_events(console, novelty->events, 4);
    if (novelty->also->len)
        fprintf(console->stream, "      and later on those paths, also only in %s:\n", name);
    print_events(console, novelty->also, 4);
}

static void print_changes(const Console *console, const Diff *diff, const Finding *finding, guint most)
{
    const Contrast *contrast = finding->contrast;
    g_autofree char *before = times_text(contrast->calls[0]), *after = times_text(contrast->calls[1]);
    if (!g_str_equal(before, after))
        fprintf(console->stream, "    called %s → %s\n", before, after);
    if (contrast->shift.event.function && !finding->novelties->len) {
        g_autofree char *outcome = outcome_text(choice_at(contrast->shift.event).outcome);
        fprintf(console->stream, "    it is %s %.1f%% → %.1f%% of the time\n", outcome, 100 * contrast->shift.shares[0],
                100 * contrast->shift.shares[1]);
    }
    for (guint i = 0; i < MIN(most, contrast->changes->len); i++) {
        const Change *change = &g_array_index(contrast->changes, Change, i);
        const Path *path = &change->path_spectra[1]->counted->path;
        g_autofree char *id = path_id(path), *text = change_text(diff, change), *summary = path_summary(path);
        fprintf(console->stream, "    #%s  %s   %s%s%s\n", id, text, console->faint, summary, console->plain);
    }
}

/* Each function once. */
static void print_names(const Console *console, const char *opening, const GPtrArray *functions, guint most)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint shown = 0;
    for (guint i = 0, width = 0; i < functions->len; i++) {
        if (!g_hash_table_add(seen, functions->pdata[i]) || (most != G_MAXUINT && (shown == most || width > LONG_LIST)))
            continue;
        g_autofree char *title = profiled_title(functions->pdata[i]);
        width += (guint)fprintf(console->stream, "%s%s", shown++ ? ", " : opening, title);
    }
    if (g_hash_table_size(seen) > shown)
        fprintf(console->stream, " and %u more", g_hash_table_size(seen) - shown);
    fputs(functions->len ? "\n" : "", console->stream);
}

static void print_finding(const Console *console, const Diff *diff, guint number, guint most)
{
    const Finding *finding = diff->comparison->findings->pdata[number];
    const guint most_parts = most == G_MAXUINT ? most : MOST_IN_FINDING;
    int side = 0;
    const PathEvent event = finding_event(finding, &side);
    const Decision *cause = choice_at(event).decision;
    g_autofree char *title = profiled_title(finding->contrast->functions[side]),
                    *place = place_text(event_place(event));
    g_autofree char *text = printable_within(cause ? cause->text : "", WIDEST_CAUSE);
    fprintf(console->stream, "\n%2u. %s%s%s   %s%s%s%s%s%s%s\n", number + 1, console->strong, title, console->plain,
            console->accent, place, console->plain, cause ? "   at " : "", console->strong, text, console->plain);
    if (diff->comparison->criteria.is_absolute) {
        g_autofree char *size = weight_text(diff, fabs(finding->size));
        fprintf(console->stream, "    %s%s %c%s%s in all\n", console->strong, metric_names[diff->by],
                finding->size < 0 ? '-' : '+', size, console->plain);
    }
    for (guint i = 0; i < MIN(most_parts, finding->novelties->len); i++)
        print_novelty(console, diff, finding->novelties->pdata[i], most_parts);
    if (finding->novelties->len > most_parts)
        fprintf(console->stream, "    and %u more from there\n", finding->novelties->len - most_parts);
    if (finding->has_changes)
        print_changes(console, diff, finding, most_parts);
    g_autoptr(GPtrArray) followers = g_ptr_array_new();
    for (guint i = 0; i < finding->consequences->len; i++)
        g_ptr_array_add(followers, (void *)((const Finding *)finding->consequences->pdata[i])->contrast->functions[1]);
    print_names(console, "    which accounts for differences in ", followers, most == G_MAXUINT ? most : MOST_NAMED);
}

static void print_edit(const Console *console, const Diff *diff, const Contrast *contrast, guint most)
{
    g_autofree char *title = profiled_title(contrast->functions[1]);
    const bool has_all = !contrast->unmatched[0]->len && !contrast->unmatched[1]->len;
    fprintf(console->stream, "  %s was edited%s\n", title,
            has_all ? ", but has the same conditions" : ", and these conditions differ:");
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < MIN(most, contrast->unmatched[side]->len); i++) {
            const Decision *decision = contrast->unmatched[side]->pdata[i];
            g_autofree char *text = printable_within(decision->text, WIDEST_CAUSE),
                            *name = printable(diff->names[side]);
            g_autofree char *file = other_file_text(contrast->functions[side]->function, decision->at);
            fprintf(console->stream, "    %s%6u%s  %s%s   only in %s\n", console->faint, decision->at.line,
                    console->plain, text, file, name);
        }
    }
}

static void print_versions(const Console *console, const Diff *diff, guint most)
{
    const Comparison *comparison = diff->comparison;
    g_autoptr(GPtrArray) edited = g_ptr_array_new();
    for (guint i = 0; i < comparison->contrasts->len; i++)
        if (((const Contrast *)comparison->contrasts->pdata[i])->is_edited)
            g_ptr_array_add(edited, comparison->contrasts->pdata[i]);
    if (edited->len || comparison->strangers[0]->len || comparison->strangers[1]->len)
        fprintf(console->stream, "\n%sThe code is not the same.%s\n", console->strong, console->plain);
    for (guint i = 0; i < MIN(most, edited->len); i++)
        print_edit(console, diff, edited->pdata[i], most);
    print_rest(console, edited->len, most, "--all");
    for (int side = 0; side < 2; side++) {
        g_autofree char *name = printable(diff->names[side]), *opening = g_strconcat("  Only ", name, " has ", NULL);
        print_names(console, opening, comparison->strangers[side], most);
    }
}

void diff_print(const Console *console, const Diff *diff, guint most)
{
    const Comparison *comparison = diff->comparison;
    g_autofree char *summary = diff_summary(diff), *noise = counted(comparison->noise, "path");
    g_autofree char *findings = counted(comparison->findings->len, "finding");
    fprintf(console->stream, comparison->findings->len ? "%s %s%s.%s\n" : "%s\n", summary, console->strong, findings,
            console->plain);
    if (comparison->criteria.sides[0]->has_repeats || comparison->criteria.sides[1]->has_repeats)
        fputs("Runs of one label and command line are taken for repeats, and averaged.\n", console->stream);
    if (comparison->noise)
        fprintf(console->stream, "Left out as noise: %s that only some repeats took. --noise keeps them.\n", noise);
    for (guint i = 0; i < MIN(most, comparison->findings->len); i++)
        print_finding(console, diff, i, most);
    print_rest(console, comparison->findings->len, most, "--all");
    print_versions(console, diff, most);
    if (comparison->findings->len > most &&
        !(comparison->criteria.sides[0]->has_repeats && comparison->criteria.sides[1]->has_repeats))
        fputs("\nIf the program varies from run to run, record each side a few times under one footpath run --label.\n",
              console->stream);
}
