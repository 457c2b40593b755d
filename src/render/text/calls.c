#include "render/text/calls.h"

#include "render/call_words.h"
#include "render/text/table.h"
#include "render/words.h"

static bool has_samples(const CallGraph *graph)
{
    return graph->sampling.samples;
}

static char *share_text(const CallGraph *graph, double amount)
{
    return g_strdup_printf("%.1f%%", 100 * amount / MAX(graph->sampling.amount, 1));
}

/* An estimate of its share in a build without probes. */
static char *corrected_text(const CallGraph *graph, const CallGraphNode *routine)
{
    return g_strdup_printf("%.1f%%", 100 * (routine->self - routine->probes) /
                                         MAX(graph->sampling.amount - graph->sampling.in_probes, 1));
}

static char *calls_text(const CallGraphNode *routine)
{
    const FunctionProfile *profiled = routine->frame.profiled;
    g_autofree char *digits = count_or_ran(routine->calls, profiled && profiled->lacks_counts);
    return !profiled && !routine->calls
               ? g_strdup("?")
               : g_strconcat(profiled && profiled_is_estimate(profiled) ? "~" : "", digits, NULL);
}

static char *home_text(const CallGraphNode *routine)
{
    if (routine->frame.profiled)
        return place_text(routine->frame.profiled->function->at);
    g_autofree char *file = routine->frame.module && *routine->frame.module ? g_path_get_basename(routine->frame.module)
                                                                            : g_strdup("no probes");
    g_autofree char *text = g_strconcat(file, routine->waiting > routine->self / 2 ? ", waiting" : "", NULL);
    return printable(text);
}

static void print_opening(const Console *console, const CallGraph *graph)
{
    g_autofree char *sampling = has_samples(graph) ? sampling_text(&graph->sampling, graph->by) : NULL;
    if (sampling)
        fprintf(console->stream, "%s%s%s Calls are exact.\n", console->strong, sampling, console->plain);
    else
        fputs("Calls are exact. For time as well: footpath run --time -- COMMAND\n", console->stream);
}

static char *main_caller_text(const CallGraphNode *routine)
{
    if (!routine->callers->len)
        return g_strdup("");
    g_autofree char *title = frame_title(((const CallArc *)routine->callers->pdata[0])->caller->frame);
    g_autofree char *name = printable_within(title, 32);
    return routine->callers->len == 1 ? g_steal_pointer(&name)
                                      : g_strdup_printf("%s and %u more", name, routine->callers->len - 1);
}

static void print_next_command(const Console *console, const Project *project, const GPtrArray *routines)
{
    for (guint i = 0; i < routines->len; i++) {
        const FunctionProfile *profiled = ((const CallGraphNode *)routines->pdata[i])->frame.profiled;
        if (!profiled)
            continue;
        g_autofree char *quoted = query_argument(project, profiled);
        fprintf(console->stream, "\n%sFor one function's callers and callees: footpath calls --function %s%s\n",
                console->faint, quoted, console->plain);
        return;
    }
}

void calls_print(const Console *console, const Project *project, const CallGraph *graph, const GPtrArray *routines,
                 guint most)
{
    print_opening(console, graph);
    const int skipped = has_samples(graph) ? 0 : 4;
    Table *table = table_new((const char *const[]){">own", ">±", ">less probes", ">total", ">calls", "function",
                                                   "place", "called by", NULL} +
                             skipped);
    for (guint i = 0; i < MIN(routines->len, most); i++) {
        const CallGraphNode *routine = routines->pdata[i];
        const double margin = 100 * share_margin((double)routine->self_samples, graph->sampling.samples);
        g_autofree char *title = frame_title(routine->frame);
        char *cells[] = {skipped ? NULL : share_text(graph, routine->self),
                         skipped ? NULL : g_strdup_printf("%.1f", margin),
                         skipped ? NULL : corrected_text(graph, routine),
                         skipped ? NULL : share_text(graph, routine->total),
                         calls_text(routine),
                         printable_within(title, 48),
                         home_text(routine),
                         main_caller_text(routine)};
        table_add(table, cells + skipped);
    }
    table_finish(console, table, NULL);
    print_rest(console, routines->len, most, "--all");
    print_next_command(console, project, routines);
}

static void add_row(Table *table, const CallGraph *graph, double total, char *calls, char *title)
{
    char *cells[] = {has_samples(graph) ? total < 0 ? g_strdup("") : share_text(graph, total) : NULL, calls, title};
    table_add(table, cells + !has_samples(graph));
}

static void print_arcs(const Console *console, const CallGraph *graph, const CallGraphNode *routine, bool names_callers,
                       guint most)
{
    const GPtrArray *arcs = names_callers ? routine->callers : routine->callees;
    Table *table = table_new((const char *const[]){">total", ">calls", names_callers ? "caller" : "callee", NULL} +
                             !has_samples(graph));
    for (guint i = 0; i < MIN(arcs->len, most); i++) {
        const CallArc *arc = arcs->pdata[i];
        add_row(table, graph, arc->total, arc->is_counted ? grouped(arc->calls) : g_strdup("?"),
                frame_title((names_callers ? arc->caller : arc->callee)->frame));
    }
    const uint64_t unknown = names_callers ? routine->unnamed_calls : routine->pointer_calls;
    if (unknown)
        add_row(table, graph, -1, grouped(unknown),
                g_strdup(names_callers ? "(through a pointer, or from code without probes)" : "(through a pointer)"));
    table_finish(console, table, NULL);
    print_rest(console, arcs->len, most, "--all");
}

void calls_print_arcs(const Console *console, const CallGraph *graph, const GPtrArray *routines, guint most,
                      guint most_arcs)
{
    print_opening(console, graph);
    for (guint i = 0; i < MIN(routines->len, most); i++) {
        const CallGraphNode *routine = routines->pdata[i];
        g_autofree char *title = frame_title(routine->frame), *home = home_text(routine), *calls = calls_text(routine);
        fprintf(console->stream, "\n%s%s%s   %s%s%s   %s call%s", console->strong, title, console->plain,
                console->accent, home, console->plain, calls, routine->calls == 1 ? "" : "s");
        if (has_samples(graph)) {
            g_autofree char *self = amount_text(routine->self, graph->by),
                            *total = amount_text(routine->total, graph->by);
            g_autofree char *self_share = share_text(graph, routine->self),
                            *total_share = share_text(graph, routine->total);
            fprintf(console->stream, "; %s its own (%s), %s in total (%s)", self, self_share, total, total_share);
        }
        fputc('\n', console->stream);
        print_arcs(console, graph, routine, true, most_arcs);
        print_arcs(console, graph, routine, false, most_arcs);
    }
    print_rest(console, routines->len, most, "--all");
}
