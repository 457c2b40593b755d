#include "model/map/patterns.h"

#include <glib.h>

const char *const pattern_names[PATTERN_COUNT] = {"N",  "V",  "R",  "S", "L",  "OC", "IFR", "IFW", "SFR", "SFW",
                                                  "TM", "SL", "LO", "E", "LR", "LW", "AC",  "AR",  "AW"};

static const char *const fact_names[SITE_FACT_COUNT] = {
    "in-loop",       "last",      "writes-nothing", "conflict-possible", "conflict-plausible", "conflict-likely",
    "conflict-sure", "by-global", "by-argument",    "by-result",         "with-itself"};

char *feature_name(unsigned feature)
{
    if (feature >= FIRST_SITE_FACT)
        return g_strdup(fact_names[feature - FIRST_SITE_FACT]);
    return g_strconcat(pattern_names[feature % PATTERN_COUNT], feature < PATTERN_COUNT ? "" : "'", NULL);
}
