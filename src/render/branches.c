#include "render/branches.h"

#include "model/file_names.h"
#include "render/cover.h"
#include "render/table.h"

enum { MOST_DROPPED_NAMED = 3 };

static char *share_text(Ratio ratio)
{
    g_autofree char *covered = grouped(ratio.covered), *total = grouped(ratio.total);
    return ratio.total ? g_strconcat(covered, " of ", total, NULL) : g_strdup("-");
}

static int most_records_first(const void *left, const void *right)
{
    return COMPARE((*(CodeModule *const *)right)->records, (*(CodeModule *const *)left)->records);
}

static GPtrArray *modules_that_ran(const CodeModules *modules)
{
    GPtrArray *ran = g_ptr_array_new();
    for (guint i = 0; i < modules->all->len; i++)
        if (((const CodeModule *)modules->all->pdata[i])->records)
            g_ptr_array_add(ran, modules->all->pdata[i]);
    g_ptr_array_sort(ran, most_records_first);
    return ran;
}

static void print_dropped(const Page *page, const CodeModules *modules)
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
        fprintf(page->stream, "%sDropped the records in %s; --module keeps them.%s\n", page->faint, names->str,
                page->plain);
}

static void print_caveats(const Page *page, const BranchReport *report)
{
    uint64_t inferred = 0;
    for (guint i = 0; i < report->counted->len; i++)
        inferred += g_array_index(report->counted, ModuleCounts, i).inferred;
    g_autofree char *outcomes = counted(inferred, "outcome"), *rejected = counted(report->rejected, "range");
    g_autofree char *cut = counted(report->totals->cut_short, "straight run");
    if (report->is_partial)
        fputs("This coverage is a lower bound: what was not seen may still have run.\n", page->stream);
    if (inferred)
        fprintf(page->stream, "Dominators added %s that must have happened.\n", outcomes);
    if (report->rejected)
        fprintf(page->stream, "Left out %s between records that the code cannot have run straight.\n", rejected);
    if (report->totals->cut_short)
        fprintf(page->stream, "A signal ended %s of code, of which only the start is counted.\n", cut);
}

static void print_modules(const Page *page, const GArray *modules)
{
    Table *table = table_new((const char *const[]){">records", ">functions", ">lines", ">branches", "binary", NULL});
    for (guint i = 0; i < modules->len; i++) {
        const ModuleCounts *one = &g_array_index(modules, ModuleCounts, i);
        table_add(table, (char *[]){grouped(one->module->records), share_text(one->functions), share_text(one->lines),
                                    share_text(one->branches), printable(file_for_display(one->module->code->path))});
    }
    table_finish(page, table, NULL);
}

static GArray *moves_of(const HotRun *run)
{
    return trail_of((const Leg *const *)run->legs->pdata, run->legs->len, false);
}

static const Routine *routine_of(const HotRun *run)
{
    return ((const Leg *)run->legs->pdata[0])->routine;
}

static void print_hot_run(const Page *page, const HotRun *run, LineText *text)
{
    g_autofree char *name = name_title(routine_of(run)->short_name), *seen = counted(run->seen, "time");
    g_autoptr(GArray) moves = moves_of(run);
    fprintf(page->stream, "\n%s~%.1f%% of the instructions: a path in %s%s, sampled %s\n", page->strong,
            100 * run->share, name, page->plain, seen);
    moves_print(page, moves, text, G_MAXUINT);
}

void branches_print(const Page *page, const BranchReport *report, LineText *text)
{
    g_autofree char *source = record_source_text(report->totals),
                    *ending =
                        report->run ? ending_text(report->run->ending == ENDED_BY_SIGNAL, report->run->status) : NULL;
    fprintf(page->stream, "%s%s.%s", page->strong, source, page->plain);
    if (ending)
        fprintf(page->stream, " The command %s.", ending);
    fputc('\n', page->stream);
    print_dropped(page, report->modules);
    if (!report->counted->len) {
        fputs("No record lies in a binary that is kept and can be read, so there is no coverage.\n", page->stream);
        return;
    }
    print_modules(page, report->counted);
    print_caveats(page, report);
    for (guint i = 0; i < report->hottest->len; i++)
        print_hot_run(page, &g_array_index(report->hottest, HotRun, i), text);
    g_autofree char *folder = printable(file_for_display(report->folder));
    fprintf(page->stream, "\nAdded to %s; footpath cover shows what has not run.\n", folder);
}

static Json *json_module(const CodeModule *module, const GArray *counts)
{
    Json *object = json_object_new_object();
    json_set(object, "path", json_text(module->path));
    json_set(object, "build_id",
             json_text(module->code && !*module->build_id ? module->code->build_id : module->build_id));
    json_set_number(object, "records", module->records);
    json_set(object, "kept", json_object_new_boolean(module->is_kept));
    json_set(object, "problem", module->problem ? json_text(module->problem) : NULL);
    for (guint i = 0; i < counts->len; i++) {
        const ModuleCounts *one = &g_array_index(counts, ModuleCounts, i);
        if (one->module != module)
            continue;
        json_set(object, "functions", json_ratio(one->functions));
        json_set(object, "lines", json_ratio(one->lines));
        json_set(object, "branches", json_ratio(one->branches));
        json_set_number(object, "inferred", one->inferred);
    }
    return object;
}

static Json *json_hot_run(const HotRun *run)
{
    g_autoptr(GArray) moves = moves_of(run);
    Json *object = json_object_new_object();
    json_set(object, "function", json_text(routine_of(run)->name));
    json_set(object, "share", json_object_new_double(run->share));
    json_set_number(object, "seen", run->seen);
    json_set(object, "steps", json_moves(moves));
    return object;
}

Json *json_branches(const BranchReport *report)
{
    Json *object = json_record_totals(report->totals, report->run), *modules = json_object_new_array(),
         *paths = json_object_new_array();
    json_set(object, "lower_bound", json_object_new_boolean(report->is_partial));
    json_set_number(object, "rejected", report->rejected);
    json_set_number(object, "cut_short", report->totals->cut_short);
    g_autoptr(GPtrArray) ran = modules_that_ran(report->modules);
    for (guint i = 0; i < ran->len; i++)
        json_object_array_add(modules, json_module(ran->pdata[i], report->counted));
    json_set(object, "modules", modules);
    for (guint i = 0; i < report->hottest->len; i++)
        json_object_array_add(paths, json_hot_run(&g_array_index(report->hottest, HotRun, i)));
    json_set(object, "hot_paths", paths);
    return object;
}
