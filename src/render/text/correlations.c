#include "render/text/correlations.h"

#include "analysis/hot/correlations.h"
#include "render/words.h"

#include <math.h>

enum { WIDEST_TEXT = 70, MOST_TENDENCIES = 4 };

/* Only certainty is 100%. */
static double percent(uint64_t part, uint64_t whole)
{
    return floor(1000 * (double)part / (double)whole) / 10;
}

static void print_decision(const Console *console, const char *role, const Decision *decision)
{
    g_autofree char *place = place_text(decision->at), *text = printable_within(decision->text, WIDEST_TEXT);
    fprintf(console->stream, "  %-8s %s%s%s  %s\n", role, console->accent, place, console->plain, text);
}

static void print_correlation(const Console *console, const Correlation *pair)
{
    g_autofree char *title = profiled_title(pair->profiled), *passes = counted(pair->passes, "time");
    fprintf(console->stream, "\n%s%s%s makes both %s%s\n", console->strong, title, console->plain,
            pair->is_estimate ? "~" : "", passes);
    print_decision(console, "earlier", pair->earlier);
    print_decision(console, "later", pair->later);
    for (guint i = 0; i < MIN(pair->tendencies->len, MOST_TENDENCIES); i++) {
        const Tendency *tendency = &g_array_index(pair->tendencies, Tendency, i);
        g_autofree char *earlier = outcome_text(tendency->earlier), *later = outcome_text(tendency->later),
                        *times = counted(tendency->out_of, "time");
        fprintf(console->stream, "    %s → %s, in %g%% of %s\n", earlier, later,
                percent(tendency->times, tendency->out_of), times);
    }
    fprintf(console->stream, "  %sA guess at the later is right %g%% of the time, and without the earlier %g%%.%s\n",
            console->faint, percent(pair->right, pair->passes), percent(pair->right_alone, pair->passes),
            console->plain);
}

void correlations_print(const Console *console, const GArray *correlations, guint most)
{
    g_autofree char *decisions = counted(correlations->len, "decision");
    fprintf(console->stream, "%sAn earlier decision on the same path all but settles %s.%s\n", console->strong,
            correlations->len ? decisions : "none", console->plain);
    for (guint i = 0; i < MIN(correlations->len, most); i++)
        print_correlation(console, &g_array_index(correlations, Correlation, i));
    print_rest(console, correlations->len, most, "--all");
}
