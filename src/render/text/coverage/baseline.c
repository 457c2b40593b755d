#include "render/text/coverage/baseline.h"

#include "render/text/coverage/missing.h"

static void print_changes(const Console *console, const Baseline *baseline, const GArray *changes, guint most)
{
    const bool is_lost = changes == baseline->lost;
    g_autofree char *summary = changes_text(changes);
    g_autoptr(GArray) remarks = remarks_on_changes(baseline, is_lost, in_backquotes);
    fprintf(console->stream, "\n%s%s:%s %s\n", console->strong, is_lost ? "Lost" : "Gained", console->plain, summary);
    for (guint i = 0; i < MIN(remarks->len, most); i++)
        remark_print(console, &g_array_index(remarks, Remark, i));
    print_rest(console, remarks->len, most, "--all");
}

void baseline_print(const Console *console, const Baseline *baseline, const Coverage *whole, guint most)
{
    for (CoverageKind kind = 0; whole && kind < KIND_COUNT; kind++) {
        g_autofree char *change = points_text(&baseline->base->totals, &whole->totals, kind_as_shown(kind));
        if (!coverage_kinds[kind].is_unlisted)
            fprintf(console->stream, "%s%s %s", kind ? ", " : "\nChange, in points: ", coverage_kinds[kind].title,
                    change);
    }
    fputs(whole ? "\n" : "", console->stream);
    print_changes(console, baseline, baseline->lost, most);
    print_changes(console, baseline, baseline->gained, most);
}
