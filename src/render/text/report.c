#include "render/text/report.h"

#include "render/words.h"

enum { MOST_SET_ASIDE = 8 };

static void print_summary(const Console *console, const HotPaths *hot)
{
    g_autofree char *executed = counted(hot->ranked->len, "executed path");
    g_autofree char *half = grouped(hot->paths_for_share[0]), *most = grouped(hot->paths_for_share[1]);
    g_autofree char *nearly_all = grouped(hot->paths_for_share[2]);
    /* Paths that have had one sample or two are not known to take more than those that have had none. */
    if (hot->samples > 0 && hot->paths_for_share[0] > hot->samples / 5)
        fprintf(console->stream, "%sThe %s is spread over %s, too thinly for these samples to rank them.%s\n",
                console->strong, metric_names[hot->by], executed, console->plain);
    else
        fprintf(console->stream, "%s%s of %s account%s for %u%% of the %s%s; %s for %u%%, and %s for %u%%.\n",
                console->strong, most, executed, hot->paths_for_share[1] == 1 ? "s" : "", hot_percents[1],
                metric_names[hot->by], console->plain, half, hot_percents[0], nearly_all, hot_percents[2]);

    g_autofree char *run = grouped(hot->functions_run), *functions = counted(hot->functions, "function");
    g_autofree char *whole = grouped(hot->whole_paths), *potential = grouped_big(hot->potential_paths);
    fprintf(console->stream, "%s of %s ran, and took %s of %s %s potential paths", run, functions, whole,
            hot->functions_run == 1 ? "its" : "their", potential);
    if (hot->whole_paths < hot->ranked->len)
        fprintf(console->stream, "; %u more stopped part way", hot->ranked->len - hot->whole_paths);
    fputs(".\n", console->stream);
}

static char *share_text(uint64_t part, uint64_t whole)
{
    const double percent = percent_of(part, whole);
    return !part ? g_strdup("none") : percent < 0.01 ? g_strdup("under 0.01%") : g_strdup_printf("%.2f%%", percent);
}

static void print_targeting(const Console *console, const HotPaths *hot)
{
    g_autofree char *estimated = share_text(hot->estimated, hot->count), *cold = share_text(hot->cold, hot->count);
    fprintf(console->stream,
            "Targeted counts: %s are estimates, marked ~, and %s are of cold paths, which are not listed.\n"
            "Paths that were cut short are missing, and one that spans a fork counts in both processes.\n",
            estimated, cold);
}

static void print_measured(const Console *console, const HotPaths *hot, const HotPath *ranked, int indent)
{
    g_autofree char *all = amount_text(ranked->weight, hot->by),
                    *each = amount_text(ranked->weight / ranked->counted->count, hot->by);
    const CountedPath *path = ranked->counted;
    if (!path->costs[hot->by]) {
        fprintf(console->stream, "%*s%s\n", indent, "", hot->samples > 0 ? "no sample" : "not measured");
        return;
    }
    fprintf(console->stream, "%*s%s in all, %s each", indent, "", all, each);
    if (hot->samples > 0)
        fprintf(console->stream, "%s; ±%.1f points", console->faint, 100 * hot_margin(hot, path));
    if (hot->by == METRIC_TIME && path->probe_time > ranked->weight / 10)
        fprintf(console->stream, "; %.0Lf%% of it in probes", 100 * path->probe_time / ranked->weight);
    if (path->shared_samples[hot->by] > path->samples[hot->by] / 4)
        fputs("; its path is partly inferred", console->stream);
    fprintf(console->stream, "%s\n", console->plain);
}

static void print_path(const Console *console, const HotPaths *hot, const HotPath *ranked, int count_width,
                       guint most_decisions)
{
    const Path *path = &ranked->counted->path;
    g_autofree char *count = count_text(ranked->counted), *id = path_id(path), *summary = path_summary(path);
    g_autofree char *name = profiled_title(ranked->profiled);
    g_autofree char *place = place_text(path->function->at);
    fprintf(console->stream, " %5.1f%%  %*s  %s%s #%s%s   %s%s%s   %s\n", 100 * hot_share(hot, ranked->weight),
            count_width, count, console->strong, name, id, console->plain, console->accent, place, console->plain,
            summary);
    if (hot->by != BY_WORK)
        print_measured(console, hot, ranked, count_width + 11);
    print_decisions(console, path, count_width + 9, most_decisions);
}

static void print_set_aside(const Console *console, const Project *project)
{
    g_autofree char *text = set_aside_text(project);
    if (project->set_aside->len)
        fprintf(console->stream, "Set aside: %s.\n", text);
}

void report_print(const Console *console, const Project *project, const HotPaths *hot, guint top, guint most_decisions)
{
    if (!hot->ranked->len) {
        g_autofree char *functions = counted(hot->functions, "function");
        fprintf(console->stream, hot->cold ? "Only cold paths have run in %s.\n" : "No path has run in %s.\n",
                functions);
        print_set_aside(console, project);
        return;
    }
    print_summary(console, hot);
    g_autofree char *sampling = hot->samples > 0 ? sampling_text(&project->sampling[hot->by], hot->by) : NULL;
    if (sampling)
        fprintf(console->stream, "%s Each share is within its ± 19 times in 20.\n", sampling);
    else if (!project->has_metric[METRIC_TIME] && hot->by == BY_WORK)
        fprintf(console->stream, "%sWork is instructions, not time. For time: footpath run --time -- COMMAND%s\n",
                console->faint, console->plain);
    if (project_holds(project, HOLDS_ESTIMATES))
        print_targeting(console, hot);
    print_set_aside(console, project);
    top = MIN(top, hot->ranked->len);
    int count_width = (int)strlen("count");
    for (guint i = 0; i < top; i++) {
        g_autofree char *count = count_text(g_array_index(hot->ranked, HotPath, i).counted);
        count_width = MAX(count_width, (int)strlen(count));
    }
    fprintf(console->stream, "\n%s  share  %*s  path%s\n", console->faint, count_width, "count", console->plain);
    for (guint i = 0; i < top; i++)
        print_path(console, hot, &g_array_index(hot->ranked, HotPath, i), count_width, most_decisions);
    const HotPath *hottest = &g_array_index(hot->ranked, HotPath, 0);
    print_how_to_show(console, project, hottest->profiled, &hottest->counted->path);
}

char *set_aside_text(const Project *project)
{
    const GPtrArray *old = project->set_aside;
    g_autofree char *versions = counted(old->len, "older version");
    GString *text = g_string_new("");
    g_string_printf(text, "the counts of %s, of code that has changed since:", versions);
    for (guint i = 0; i < MIN(old->len, MOST_SET_ASIDE); i++) {
        g_autofree char *name = function_title(old->pdata[i]);
        g_string_append_printf(text, "%s %s", i ? "," : "", name);
    }
    if (old->len > MOST_SET_ASIDE)
        g_string_append_printf(text, " and %u more", old->len - MOST_SET_ASIDE);
    return g_string_free(text, false);
}
