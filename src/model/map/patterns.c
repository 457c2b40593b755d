#include "model/map/patterns.h"

#include <glib.h>

const char *const pattern_names[PATTERN_COUNT] = {"N",  "V",  "R",  "S", "L",  "OC", "IFR", "IFW", "SFR", "SFW",
                                                  "TM", "SL", "LO", "E", "LR", "LW", "AC",  "AR",  "AW"};

char *feature_name(unsigned feature)
{
    return g_strconcat(pattern_names[feature % PATTERN_COUNT], feature < PATTERN_COUNT ? "" : "'", NULL);
}
