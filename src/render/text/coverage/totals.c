#include "render/text/coverage/totals.h"

#include "render/words.h"

static const char *const meanings[KIND_COUNT] = {
    [KIND_FUNCTIONS] = "were called",
    [KIND_LINES] = "ran",
    [KIND_BRANCHES] = "outcomes of conditions and switches were taken",
    [KIND_MCDC] = "conditions in && and || were shown to change the result on their own",
    [KIND_PATHS] = "ran",
    [KIND_DEF_USE] = "ways from setting a variable to reading it were taken",
};

static void print_figures(const Console *console, const Coverage *coverage, CoverageKind kind)
{
    const Totals *totals = &coverage->totals;
    const FunctionCoverage *first = (const FunctionCoverage *)coverage->functions->data;
    if (kind == KIND_PATHS && coverage->measured > 1)
        fputs("the mean over functions; in all, ", console->stream);
    else if (kind == KIND_PATHS && first->by_basis)
        fprintf(console->stream, "%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " independent paths; in all, ",
                first->score.covered, first->score.total);
    g_autofree char *ratio = ratio_text(totals, kind_as_shown(kind)), *impossible = grouped(totals->impossible);
    const bool is_masking = kind == KIND_MCDC && scope_options(coverage->scope)->mcdc == MCDC_MASKING;
    fprintf(console->stream, "%s %s", ratio,
            is_masking ? "outcomes of conditions were shown to decide the result (masking)" : meanings[kind]);
    if (kind == KIND_PATHS && totals->impossible)
        fprintf(console->stream, ", besides %s impossible", impossible);
    g_autofree char *apart = ratio_text(totals, kind), *percent = percent_text(totals_percent(totals, kind));
    if (totals->kinds[kind].total != totals->kinds[kind_as_shown(kind)].total)
        fprintf(console->stream, "; with each instantiation and variant, %s (%s)", apart, percent);
}

void totals_print(const Console *console, const Coverage *coverage)
{
    const Totals *totals = &coverage->totals;
    for (CoverageKind kind = 0; kind < KIND_COUNT; kind++) {
        if (coverage_kinds[kind].is_unlisted)
            continue;
        g_autofree char *percent = percent_text(totals_percent(totals, kind_as_shown(kind)));
        fprintf(console->stream, "%-9s  %s%6s%s  ", coverage_kinds[kind].title, console->strong, percent,
                console->plain);
        if (totals_left_out(totals, kind) && totals_left_out(totals, kind) == coverage->measured)
            fputs(lack_text(totals, kind), console->stream);
        else
            print_figures(console, coverage, kind);
        fputc('\n', console->stream);
    }
    g_autofree char *of_edges = counted(totals->without_paths, "function"),
                    *of_format_1 = counted(totals->without_mcdc - totals->without_paths, "function");
    if (totals->without_paths && totals->without_paths < coverage->measured)
        fprintf(console->stream, "MC/DC, paths and def-use leave out %s with only an edge profile.\n", of_edges);
    if (totals->without_mcdc > totals->without_paths && totals->without_mcdc < coverage->measured)
        fprintf(console->stream, "MC/DC leaves out %s with data of format 1.\n", of_format_1);
    if (totals->impossible && !coverage->scores_by_verdicts)
        fputs("The percentage of paths still demands the impossible ones; with --use-verdicts it does not.\n",
              console->stream);
}

Table *totals_table_new(const char *last_heading)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (CoverageKind kind = KIND_LINES; kind < KIND_COUNT; kind++) {
        g_autofree char *heading = g_strconcat(">", coverage_kinds[kind].title, NULL);
        if (!coverage_kinds[kind].is_unlisted)
            g_strv_builder_add(builder, heading);
    }
    g_strv_builder_add_many(builder, ">lines not run", last_heading, NULL);
    g_auto(GStrv) headings = g_strv_builder_end(builder);
    return table_new((const char *const *)headings);
}

void totals_table_add(Table *table, const Totals *totals, char *name)
{
    char *cells[KIND_COUNT + 2], **cell = cells;
    for (CoverageKind kind = KIND_LINES; kind < KIND_COUNT; kind++)
        if (!coverage_kinds[kind].is_unlisted)
            *cell++ = percent_text(totals_percent(totals, kind));
    *cell++ = grouped(totals->kinds[KIND_LINES].total - totals->kinds[KIND_LINES].covered);
    *cell = name;
    table_add(table, cells);
}
