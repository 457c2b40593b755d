#include "base/suggestion.h"

#include <stdbool.h>

enum { LONGEST_COMPARED = 80, FAR = 1000 };

/* Insertions, deletions, changes and swaps of neighbours, whatever the case. */
static size_t edit_distance(const char *left, const char *right)
{
    const size_t rows = strlen(left), columns = strlen(right);
    if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
        return FAR;
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (!i || !j)
                continue;
            const bool differ = g_ascii_tolower(left[i - 1]) != g_ascii_tolower(right[j - 1]);
            cost[i][j] = MIN(cost[i - 1][j - 1] + differ, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

static const char *last_part(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

/* A slip comes before a name that only contains what was typed. */
static size_t remoteness(const char *typed, const char *name)
{
    const size_t whole = edit_distance(typed, name), part = edit_distance(last_part(typed), last_part(name));
    if (MIN(whole, part) <= 1 + strlen(last_part(typed)) / 5)
        return MIN(whole, part + 1);
    return strcasestr(name, typed) ? LONGEST_COMPARED + strlen(name) : FAR;
}

char *suggestion_for(const char *typed, const GPtrArray *names)
{
    g_autofree char *bare = g_strndup(typed, strcspn(typed, "("));
    const char *best = NULL;
    size_t least = FAR;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const size_t distance = remoteness(bare, name);
        if (distance < least || (best && distance == least && strcmp(name, best) < 0)) {
            best = name;
            least = distance;
        }
    }
    return best ? g_strdup_printf("Did you mean %s?", best) : NULL;
}
