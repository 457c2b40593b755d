#include "render/report.h"

enum { MOST_SET_ASIDE = 8 };

static void print_summary(const Page *page, const HotPaths *hot)
{
    g_autofree char *executed = counted(hot->ranked->len, "executed path");
    g_autofree char *half = grouped(hot->paths_for_share[0]), *most = grouped(hot->paths_for_share[1]);
    g_autofree char *nearly_all = grouped(hot->paths_for_share[2]);
    fprintf(page->stream, "%s%s of %s account%s for %u%% of the %s%s; %s for %u%%, and %s for %u%%.\n", page->strong,
            most, executed, hot->paths_for_share[1] == 1 ? "s" : "", hot_percents[1], metric_names[hot->by],
            page->plain, half, hot_percents[0], nearly_all, hot_percents[2]);

    g_autofree char *run = grouped(hot->functions_run), *functions = counted(hot->functions, "function");
    g_autofree char *whole = grouped(hot->whole_paths), *potential = grouped_big(hot->potential_paths);
    fprintf(page->stream, "%s of %s ran, and took %s of %s %s potential paths", run, functions, whole,
            hot->functions_run == 1 ? "its" : "their", potential);
    if (hot->whole_paths < hot->ranked->len)
        fprintf(page->stream, "; %u more stopped part way", hot->ranked->len - hot->whole_paths);
    fputs(".\n", page->stream);
}

static char *share_text(uint64_t part, uint64_t whole)
{
    const double percent = percent_of(part, whole);
    return !part ? g_strdup("none") : percent < 0.01 ? g_strdup("under 0.01%") : g_strdup_printf("%.2f%%", percent);
}

static void print_targeting(const Page *page, const HotPaths *hot)
{
    g_autofree char *estimated = share_text(hot->estimated, hot->count), *cold = share_text(hot->cold, hot->count);
    fprintf(page->stream,
            "Targeted counts: %s are estimates, marked ~, and %s are of cold paths, which are not listed.\n"
            "Paths that were cut short are missing, and one that spans a fork counts in both processes.\n",
            estimated, cold);
}

static void print_measured(const Page *page, const HotPaths *hot, const HotPath *ranked, int indent)
{
    g_autofree char *all = amount_text(ranked->weight, hot->by),
                    *each = amount_text(ranked->weight / ranked->counted->count, hot->by);
    if (ranked->counted->costs[hot->by])
        fprintf(page->stream, "%*s%s in all, %s each\n", indent, "", all, each);
    else
        fprintf(page->stream, "%*snot measured\n", indent, "");
}

static void print_path(const Page *page, const HotPaths *hot, const HotPath *ranked, int count_width,
                       guint most_decisions)
{
    const Path *path = &ranked->counted->path;
    g_autofree char *count = count_text(ranked->counted), *id = path_id(path), *summary = path_summary(path);
    g_autofree char *name = subject_title(ranked->subject);
    g_autofree char *place = place_text(path->function->at);
    fprintf(page->stream, " %5.1f%%  %*s  %s%s #%s%s   %s%s%s   %s\n", 100 * hot_share(hot, ranked->weight),
            count_width, count, page->strong, name, id, page->plain, page->accent, place, page->plain, summary);
    if (hot->by != BY_WORK)
        print_measured(page, hot, ranked, count_width + 11);
    print_decisions(page, path, count_width + 9, most_decisions);
}

static void print_set_aside(const Page *page, const Project *project)
{
    g_autofree char *text = set_aside_text(project);
    if (project->set_aside->len)
        fprintf(page->stream, "Set aside: %s.\n", text);
}

void report_print(const Page *page, const Project *project, const HotPaths *hot, guint top, guint most_decisions)
{
    if (!hot->ranked->len) {
        g_autofree char *functions = counted(hot->functions, "function");
        fprintf(page->stream, hot->cold ? "Only cold paths have run in %s.\n" : "No path has run in %s.\n", functions);
        print_set_aside(page, project);
        return;
    }
    print_summary(page, hot);
    if (project->has_mode[MODE_TARGETED])
        print_targeting(page, hot);
    print_set_aside(page, project);
    top = MIN(top, hot->ranked->len);
    int count_width = (int)strlen("count");
    for (guint i = 0; i < top; i++) {
        g_autofree char *count = count_text(g_array_index(hot->ranked, HotPath, i).counted);
        count_width = MAX(count_width, (int)strlen(count));
    }
    fprintf(page->stream, "\n%s  share  %*s  path%s\n", page->faint, count_width, "count", page->plain);
    for (guint i = 0; i < top; i++)
        print_path(page, hot, &g_array_index(hot->ranked, HotPath, i), count_width, most_decisions);
    const HotPath *hottest = &g_array_index(hot->ranked, HotPath, 0);
    print_how_to_show(page, project, hottest->subject, &hottest->counted->path);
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
