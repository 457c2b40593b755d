#include "render/text/locate.h"

#include "render/text/events.h"
#include "render/words.h"

enum { EVENT_INDENT = 23, MOST_ALIKE = 3, MOST_FUNCTIONS = 5 };

static GPtrArray *telling_suspects(const SuspectRanking *ranking)
{
    GPtrArray *telling = g_ptr_array_new();
    for (guint i = 0; i < ranking->suspects->len; i++)
        if (g_array_index(ranking->suspects, Suspect, i).change ||
            suspect_goes_with_failure(&g_array_index(ranking->suspects, Suspect, i), ranking))
            g_ptr_array_add(telling, &g_array_index(ranking->suspects, Suspect, i));
    return telling;
}

/* Of arrays of Suspect: a function's single events together, as they are nearly always one stretch of code. */
static GPtrArray *entries_of(const Suspect *const *suspects, guint count)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_function = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++) {
        const void *key =
            suspects[i]->events->len == 1 ? (const void *)suspects[i]->profiled : (const void *)suspects[i];
        if (!g_hash_table_contains(by_function, key)) {
            g_ptr_array_add(entries, g_ptr_array_new());
            g_hash_table_insert(by_function, (void *)key, entries->pdata[entries->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_function, key), (void *)suspects[i]);
    }
    return entries;
}

/* "1 more" saves no line. */
static guint shown_of(guint count, guint most)
{
    return count - 1 > most ? most : count;
}

static void print_entry(const Console *console, const GPtrArray *alike, guint most)
{
    static const char *const nearness[] = {"", "   in a changed function", "   changed"};
    const Suspect *first = alike->pdata[0];
    g_autofree char *name = profiled_title(first->profiled), *place = place_text(event_place(suspect_event(first)));
    fprintf(console->stream, "%s%s%s   %s%s%s%s%s\n", console->strong, name, console->plain, console->accent, place,
            console->plain, nearness[first->change],
            first->events->len > 1 ? "   together on one path:"
            : alike->len > 1       ? "   each of:"
                                   : "");
    for (guint i = 0; i < shown_of(alike->len, most); i++)
        print_events(console, ((const Suspect *)alike->pdata[i])->events, EVENT_INDENT);
    if (alike->len > shown_of(alike->len, most))
        fprintf(console->stream, "%*s        … %u more\n", EVENT_INDENT, "", alike->len - most);
}

/* Returns how many suspects the group has. */
static guint print_group(const Console *console, const Suspect *const *suspects, guint count, bool is_whole)
{
    guint size = 1;
    while (size < count && suspects[size]->group == suspects[0]->group)
        size++;
    g_autoptr(GPtrArray) entries = entries_of(suspects, size);
    fprintf(console->stream, "  %.3f  %6u  %6u  ", suspects[0]->score, suspects[0]->failed, suspects[0]->passed);
    if (entries->len > 1)
        fprintf(console->stream, "%u suspects tie, in %u places:\n", size, entries->len);
    const guint shown = shown_of(entries->len, is_whole ? G_MAXUINT : MOST_FUNCTIONS);
    for (guint i = 0; i < shown; i++) {
        fprintf(console->stream, "%*s", entries->len > 1 ? EVENT_INDENT + 2 : 0, "");
        print_entry(console, entries->pdata[i], is_whole ? G_MAXUINT : entries->len > 1 ? 1 : MOST_ALIKE);
    }
    if (entries->len > shown)
        fprintf(console->stream, "%*s… %u more places\n", EVENT_INDENT + 2, "", entries->len - shown);
    return size;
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
        told += print_group(console, all + told, telling->len - told, most == G_MAXUINT);
    print_rest(console, telling->len, told, "--all");
    if (suspect_event(all[0]).stops)
        fputs("\nOptimised code may have gone past where it was last seen, even into another function. -O0 is exact.\n",
              console->stream);
    print_how_to_show(console, project, all[0]->profiled, all[0]->example);
}
