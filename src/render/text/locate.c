#include "render/text/locate.h"

#include "render/text/events.h"
#include "render/words.h"

enum { EVENT_INDENT = 23, MOST_ALIKE = 3 };

/* Single events of one function that the same numbers of runs had: they are almost always one stretch of code. */
static bool are_alike(const Suspect *first, const Suspect *second)
{
    return first->profiled == second->profiled && first->failed == second->failed && first->passed == second->passed &&
           first->events->len == 1 && second->events->len == 1;
}

static GPtrArray *telling_suspects(const SuspectRanking *ranking)
{
    GPtrArray *telling = g_ptr_array_new();
    for (guint i = 0; i < ranking->suspects->len; i++)
        if (suspect_goes_with_failure(&g_array_index(ranking->suspects, Suspect, i), ranking))
            g_ptr_array_add(telling, &g_array_index(ranking->suspects, Suspect, i));
    return telling;
}

/* Returns how many suspects the row stands for. */
static guint print_row(const Console *console, const Suspect *const *suspects, guint count, guint most_alike)
{
    const Suspect *first = suspects[0];
    g_autofree char *name = profiled_title(first->profiled), *place = place_text(event_place(suspect_event(first)));
    guint alike = 1;
    while (alike < count && are_alike(first, suspects[alike]))
        alike++;
    fprintf(console->stream, "  %.3f  %6u  %6u  %s%s%s   %s%s%s%s\n", first->score, first->failed, first->passed,
            console->strong, name, console->plain, console->accent, place, console->plain,
            first->events->len > 1 ? "   together on one path:"
            : alike > 1            ? "   each of:"
                                   : "");
    most_alike = alike - 1 > most_alike ? most_alike : alike; /* "1 more" saves no line. */
    for (guint i = 0; i < MIN(alike, most_alike); i++)
        print_events(console, suspects[i]->events, EVENT_INDENT);
    if (alike > most_alike)
        fprintf(console->stream, "%*s        … %u more\n", EVENT_INDENT, "", alike - most_alike);
    return alike;
}

void locate_print(const Console *console, const Project *project, const SuspectRanking *ranking, guint most)
{
    g_autofree char *failed = grouped(ranking->failed), *runs = counted(ranking->failed + ranking->passed, "run");
    g_autoptr(GPtrArray) telling = telling_suspects(ranking);
    const Suspect *const *all = (const Suspect *const *)telling->pdata;
    fprintf(console->stream, "%s%s of %s failed.%s ", console->strong, failed, runs, console->plain);
    if (!telling->len) {
        fputs("They took no path that sets them apart: the fault may be in a value, and not in a decision.\n",
              console->stream);
        return;
    }
    fprintf(console->stream, "This goes most with failure, by %s:\n\n%s  score  failed  passed%s\n",
            formula_names[ranking->formula], console->faint, console->plain);
    guint told = 0;
    for (guint row = 0; row < most && told < telling->len; row++)
        told += print_row(console, all + told, telling->len - told, most == G_MAXUINT ? most : MOST_ALIKE);
    print_rest(console, telling->len, told, "--all");
    if (suspect_event(all[0]).stops)
        fputs("\nOptimised code may have gone past where it was last seen, even into another function. -O0 is exact.\n",
              console->stream);
    print_how_to_show(console, project, all[0]->profiled, all[0]->example);
}
