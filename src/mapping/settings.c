#include "mapping/settings.h"

#include "base/intern.h"
#include "base/keywords.h"

const Settings default_settings = {.metric = METRIC_NONE,
                                   .cold_share = 0.05,
                                   .cold_limit = 0.0001,
                                   .obvious_share = 0.9,
                                   .loop_turns = 8,
                                   .growth = 0.05};

const char *const technique_names[TECHNIQUE_COUNT] = {
    "cold",       "routines",  "loops",         "placement",   "superblocks", "hyperblocks",
    "separation", "constants", "dead-code",     "callees",     "sizes",       "contexts",
    "layout",     "registers", "shared-counts", "late-frames", "fault-table"};

static bool read_techniques(Settings *settings, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        unsigned technique = 0;
        if (!choose_name(*name, technique_names, TECHNIQUE_COUNT, &technique, error))
            return false;
        settings->is_off[technique] = true;
        if (technique >= TECHNIQUE_REGISTERS)
            continue;
        g_autofree char *option = g_strconcat("without=", *name, NULL);
        settings->own_options[technique < TECHNIQUE_SUPERBLOCKS ? MODE_TARGETED : MODE_OPTIMIZE] = intern(option);
    }
    return true;
}

static bool read_number(const char *text, double *number, bool is_percent, GError **error)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end) / (is_percent ? 100 : 1);
    end += is_percent && *end == '%';
    return (g_ascii_isdigit(*text) && !*end && (!is_percent || *number <= 1)) ||
           fail(error, is_percent ? "give a percentage from 0 to 100" : "give a number");
}

static bool read_tuning(Settings *settings, const char *name, const char *value, GError **error)
{
    if (g_str_equal(name, "without"))
        return read_techniques(settings, value, error);
    if (g_str_equal(name, "growth")) {
        settings->own_options[MODE_OPTIMIZE] = "growth";
        return read_number(value, &settings->growth, true, error);
    }
    settings->own_options[MODE_TARGETED] = intern(name);
    if (g_str_equal(name, "loop-turns"))
        return read_number(value, &settings->loop_turns, false, error);
    double *share = g_str_equal(name, "cold-share")      ? &settings->cold_share
                    : g_str_equal(name, "cold-limit")    ? &settings->cold_limit
                    : g_str_equal(name, "obvious-share") ? &settings->obvious_share
                                                         : NULL;
    return share ? read_number(value, share, true, error) : fail(error, "there is no such option; see --footpath-help");
}

static bool read_mode(Settings *settings, const char *name, GError **error)
{
    const char *names[MODE_COUNT];
    Mode modes[MODE_COUNT];
    unsigned count = 0, index = 0;
    for (Mode mode = 0; mode < MODE_COUNT; mode++) {
        names[count] = mode_info(mode)->name;
        modes[count] = mode;
        count += mode_info(mode)->origin == MAPPED_WITH_PROBES;
    }
    if (!choose_name(name, names, count, &index, error))
        return false;
    settings->mode = modes[index];
    return true;
}

bool settings_read(Settings *settings, const char *option, GError **error)
{
    if (g_str_equal(option, "flight-recorder")) {
        settings->is_flight_recorder = true;
        settings->own_options[MODE_TRACE] = "flight-recorder";
        return true;
    }
    if (g_str_equal(option, "callees"))
        return settings->counts_callees = true;
    g_auto(GStrv) parts = g_strsplit(option, "=", 2);
    if (g_strv_length(parts) < 2 || !*parts[1])
        return fail(error, "it is not an option, or lacks its value; see --footpath-help");
    unsigned index = 0;
    if (g_str_equal(parts[0], "profile")) {
        settings->profile = intern(parts[1]);
    } else if (g_str_equal(parts[0], "mode")) {
        return read_mode(settings, parts[1], error);
    } else if (g_str_equal(parts[0], "cost")) {
        if (!choose_name(parts[1], metric_names, METRIC_COUNT, &index, error))
            return false;
        settings->metric = (Metric)index;
    } else if (g_str_equal(parts[0], "log")) {
        if (!choose_name(parts[1], logging_names, LOGGING_COUNT, &index, error))
            return false;
        settings->logging = (Logging)index;
        settings->own_options[MODE_TRACE] = "log";
    } else {
        return read_tuning(settings, parts[0], parts[1], error);
    }
    return true;
}

bool settings_check(const Settings *settings, GError **error)
{
    const ModeInfo *mode = mode_info(settings->mode);
    if (mode->profile_from && !settings->profile)
        return fail(error,
                    "--footpath-mode=%s needs --footpath-profile=DATA\nRecord it from a build with --footpath-mode=%s.",
                    mode->name, mode->profile_from);
    if (!mode->takes_profile && settings->profile)
        return fail(error, "--footpath-profile: the mode '%s' is not guided by a profile", mode->name);
    for (Mode other = 0; other < MODE_COUNT; other++)
        if (settings->own_options[other] && other != settings->mode)
            return fail(error, "--footpath-%s needs --footpath-mode=%s", settings->own_options[other],
                        mode_info(other)->name);
    if (settings->counts_callees && mode->counters == COUNTERS_NONE)
        return fail(error,
                    "--footpath-callees is for the build that records a profile, in the mode paths, edges or targeted");
    if (settings->logging == LOG_PATHS && settings->is_flight_recorder)
        return fail(error, "--footpath-flight-recorder needs --footpath-log=edges");
    if (settings->metric != METRIC_NONE && !mode->takes_cost)
        return fail(error, "--footpath-cost needs --footpath-mode=paths");
    return true;
}

bool settings_align_loops(const Settings *settings)
{
    return settings->mode == MODE_OPTIMIZE && !settings->is_off[TECHNIQUE_LAYOUT];
}
