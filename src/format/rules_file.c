#include "format/rules_file.h"

#include "format/source.h"

#define HEADING "footpath model 1"
#define RULE_PATTERN "^\\s*(commit|squash)\\s+([\\d.]+)\\s+([\\d.]+)\\s+([\\d.]+)\\s+if\\s+(.*)$"

enum { MOST_BYTES = 1 << 20 };

static const char default_model[] = {
#include "default.model.inc"
};

GBytes *rules_file_encode(const Rules *rules)
{
    GString *text = g_string_new(
        HEADING "\n# fate, accuracy, confidence, support, and the condition. A prime marks the callee's patterns.\n");
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        g_autofree char *condition = rule_condition(rule);
        g_string_append_printf(text, "%s %.6f %.4f %.4f if %s\n", spawn_fate_names[rule->fate], rule->accuracy,
                               rule->confidence, rule->support, condition);
    }
    return g_string_free_to_bytes(text);
}

static bool read_literal(Rule *rule, const char *literal, GError **error)
{
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
        g_autofree char *name = feature_name(feature);
        if (g_str_equal(name, literal + (*literal == '!'))) {
            *(*literal == '!' ? &rule->absent : &rule->present) |= (Features)1 << feature;
            return true;
        }
    }
    return fail(error, "its condition has something that is no nano-pattern, and no fact of a call");
}

static bool read_share(const char *text, double *share)
{
    char *end = NULL;
    *share = g_ascii_strtod(text, &end);
    return !*end && *share <= 1;
}

static bool read_rule(Rules *rules, const GRegex *pattern, const char *line, GError **error)
{
    g_auto(GStrv) parts = g_regex_split(pattern, line, 0);
    Rule rule = {0};
    if (g_strv_length(parts) < 6 || !read_share(parts[2], &rule.accuracy) || !read_share(parts[3], &rule.confidence) ||
        !read_share(parts[4], &rule.support))
        return fail(error, "a rule is commit or squash, three shares from 0 to 1, if, and a condition");
    rule.fate = g_str_equal(parts[1], "squash") ? FATE_SQUASH : FATE_COMMIT;
    g_auto(GStrv) literals = g_strsplit(parts[5], "&", -1);
    for (char **literal = literals; *literal; literal++)
        if (!read_literal(&rule, g_strstrip(*literal), error))
            return false;
    g_array_append_val(rules, rule);
    return true;
}

Rules *rules_file_decode(GBytes *file, GError **error)
{
    g_autoptr(GPtrArray) lines = g_bytes_get_size(file) <= MOST_BYTES ? text_lines(file, true) : NULL;
    if (!lines || !lines->len || !g_str_equal(g_strstrip(lines->pdata[0]), HEADING)) {
        fail(error, lines ? "it does not begin with \"" HEADING "\"" : "it is over 1 MiB");
        return NULL;
    }
    g_autoptr(GRegex) pattern = g_regex_new(RULE_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GArray) rules = rules_new();
    for (guint i = 1; i < lines->len; i++) {
        const char *line = g_strstrip(lines->pdata[i]);
        if (*line && *line != '#' && !read_rule(rules, pattern, line, error)) {
            g_prefix_error(error, "line %u: ", i + 1);
            return NULL;
        }
    }
    rules_sort(rules);
    return g_steal_pointer(&rules);
}

Rules *rules_default(void)
{
    g_autoptr(GBytes) file = g_bytes_new_static(default_model, strlen(default_model));
    return rules_file_decode(file, NULL);
}
