#include "render/text/branches.h"

#include "analysis/branches/module_counts.h"
#include "render/text/records.h"
#include "render/text/table.h"
#include "render/words.h"

enum { MOST_DROPPED_NAMED = 3, MOST_GAPS_NAMED = 10 };

static char *share_text(Ratio ratio)
{
    g_autofree char *covered = grouped(ratio.covered), *total = grouped(ratio.total);
    return ratio.total ? g_strconcat(covered, " of ", total, NULL) : g_strdup("-");
}

static void print_dropped(const Console *console, const CodeModules *modules)
{
    g_autoptr(GPtrArray) ran = modules_that_ran(modules);
    g_autoptr(GString) names = g_string_new("");
    guint count = 0;
    for (guint i = 0; i < ran->len; i++) {
        const CodeModule *module = ran->pdata[i];
        g_autofree char *name = g_path_get_basename(module->path), *safe = printable(name),
                        *records = grouped(module->records);
        if (!module->is_kept && ++count <= MOST_DROPPED_NAMED)
            g_string_append_printf(names, "%s%s (%s)", count > 1 ? ", " : "", safe, records);
    }
    if (count > MOST_DROPPED_NAMED)
        g_string_append_printf(names, " and %u more", count - MOST_DROPPED_NAMED);
    if (count)
        fprintf(console->stream, "%sDropped the records in %s; --module keeps them.%s\n", console->faint, names->str,
                console->plain);
}

static void print_caveats(const Console *console, const BranchReport *report)
{
    uint64_t inferred = 0;
    for (guint i = 0; i < report->counted->len; i++)
        inferred += g_array_index(report->counted, ModuleCounts, i).inferred;
    g_autofree char *outcomes = counted(inferred, "outcome"), *rejected = counted(report->rejected, "range");
    g_autofree char *cut = counted(report->totals->cut_short, "straight run");
    if (report->is_partial)
        fputs("This coverage is a lower bound: what was not seen may still have run.\n", console->stream);
    if (inferred)
        fprintf(console->stream, "Dominators added %s that must have happened.\n", outcomes);
    if (report->rejected)
        fprintf(console->stream, "Left out %s between records that the code cannot have run straight.\n", rejected);
    if (report->totals->cut_short)
        fprintf(console->stream, "A signal ended %s of code, of which only the start is counted.\n", cut);
}

static void print_gaps(const Console *console, const CodeModules *modules)
{
    guint count = 0;
    for (guint i = 0; i < modules->all->len; i++) {
        const CodeModule *module = modules->all->pdata[i];
        g_autoptr(GPtrArray) routines = code_module_gaps(module);
        for (guint j = 0; module->is_kept && j < routines->len; j++) {
            g_autofree char *name = name_title(((const Routine *)routines->pdata[j])->short_name);
            if (++count <= MOST_GAPS_NAMED)
                fprintf(console->stream, "  %s %s\n", name,
                        (const char *)g_hash_table_lookup(module->gaps, routines->pdata[j]));
        }
    }
    print_rest(console, count, MOST_GAPS_NAMED, "--json");
}

static void print_modules(const Console *console, const GArray *modules)
{
    Table *table = table_new((const char *const[]){">records", ">functions", ">lines", ">branches", "binary", NULL});
    for (guint i = 0; i < modules->len; i++) {
        const ModuleCounts *one = &g_array_index(modules, ModuleCounts, i);
        table_add(table, (char *[]){grouped(one->module->records), share_text(one->functions), share_text(one->lines),
                                    share_text(one->branches), printable(file_for_display(one->module->code->path))});
    }
    table_finish(console, table, NULL);
}

static void print_hot_run(const Console *console, const HotRun *run, LineText *text)
{
    g_autofree char *name = name_title(hot_run_routine(run)->short_name), *seen = counted(run->seen, "time");
    g_autoptr(GArray) moves = hot_run_moves(run);
    fprintf(console->stream, "\n%s~%.1f%% of the instructions: a path in %s%s, sampled %s\n", console->strong,
            100 * run->share, name, console->plain, seen);
    moves_print(console, moves, text, G_MAXUINT);
}

void branches_print(const Console *console, const BranchReport *report, LineText *text)
{
    g_autofree char *source = record_source_text(report->totals),
                    *ending =
                        report->run ? ending_text(report->run->ending == ENDED_BY_SIGNAL, report->run->status) : NULL;
    fprintf(console->stream, "%s%s.%s", console->strong, source, console->plain);
    if (ending)
        fprintf(console->stream, " The command %s.", ending);
    fputc('\n', console->stream);
    print_dropped(console, report->modules);
    if (!report->counted->len) {
        fputs("No record lies in a binary that is kept and can be read, so there is no coverage.\n", console->stream);
        print_gaps(console, report->modules);
        return;
    }
    print_modules(console, report->counted);
    print_caveats(console, report);
    print_gaps(console, report->modules);
    for (guint i = 0; i < report->hottest->len; i++)
        print_hot_run(console, &g_array_index(report->hottest, HotRun, i), text);
    g_autofree char *folder = printable(file_for_display(report->folder));
    fprintf(console->stream, "\nAdded to %s; footpath cover shows what has not run.\n", folder);
}
