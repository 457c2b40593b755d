#include "cli/settings.h"

#include "base/file_names.h"
#include "base/intern.h"
#include "base/keywords.h"
#include "base/suggestion.h"

#define FILE_NAME "footpath.ini"
#define GROUP "footpath"

typedef enum {
    SETTING_SWITCH,
    SETTING_TEXT,
    SETTING_LIST,     /* This and the rest are lists, with semicolons between. */
    SETTING_PATTERNS, /* From here on, relative paths start at the file's folder. */
    SETTING_FOLDERS,
    SETTING_RULES,
} SettingKind;

/* Each key is the name of an option. */
static const struct {
    const char *key;
    SettingKind kind;
} keys[] = {
    {"include", SETTING_PATTERNS},      {"exclude", SETTING_PATTERNS},
    {"remap", SETTING_RULES},           {"objects", SETTING_FOLDERS},
    {"exclude-function", SETTING_LIST}, {"exclude-lines", SETTING_TEXT},
    {"exclude-branches", SETTING_TEXT}, {"exceptions", SETTING_SWITCH},
    {"no-markers", SETTING_SWITCH},     {"mcdc", SETTING_TEXT},
    {"fail-under", SETTING_LIST},       {"fail-under-each", SETTING_LIST},
    {"max-lost", SETTING_TEXT},         {"allow-empty", SETTING_SWITCH},
    {"use-verdicts", SETTING_SWITCH},
};

static char *file;
static gboolean is_ignored;
static bool is_used[G_N_ELEMENTS(keys)];

const GOptionEntry settings_options[] = {
    {"config", 0, 0, G_OPTION_ARG_FILENAME, &file, "Take settings from this file (the nearest " FILE_NAME ")", "FILE"},
    {"no-config", 0, 0, G_OPTION_ARG_NONE, &is_ignored, "Ignore " FILE_NAME, NULL},
    {0},
};

static size_t index_of(const char *key)
{
    size_t index = 0;
    while (index < G_N_ELEMENTS(keys) && !g_str_equal(keys[index].key, key))
        index++;
    return index;
}

static const GOptionEntry *option_named(const GOptionEntry *options, const char *name)
{
    while (options->long_name && !g_str_equal(options->long_name, name))
        options++;
    return options->long_name ? options : NULL;
}

bool settings_can_set(const GOptionEntry *options)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (option_named(options, keys[i].key))
            return true;
    return false;
}

static char *find_file(void)
{
    for (g_autofree char *folder = g_strdup(current_folder());; *strrchr(folder, '/') = '\0') {
        g_autofree char *path = g_strconcat(folder, "/" FILE_NAME, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
        if (!*folder)
            return NULL;
    }
}

static bool is_given(char *const *arguments, const char *name)
{
    for (const size_t length = strlen(name); *arguments && !g_str_equal(*arguments, "--"); arguments++)
        if (g_str_has_prefix(*arguments, "--") && !strncmp(*arguments + 2, name, length) &&
            strchr("=", (*arguments)[2 + length]))
            return true;
    return false;
}

const char *settings_folder(void)
{
    g_autofree char *whole = file ? file_resolve(file) : NULL;
    return whole ? intern_taken(g_path_get_dirname(whole)) : current_folder();
}

static char *as_argument(size_t index, const char *value)
{
    const SettingKind kind = keys[index].kind;
    const char *path = kind == SETTING_RULES && strchr(value, '=') ? strchr(value, '=') + 1 : value;
    const bool is_relative =
        *path && *path != '/' &&
        (kind == SETTING_FOLDERS || path != value || (kind == SETTING_PATTERNS && pattern_is_anchored(path)));
    g_autofree char *moved = is_relative ? g_canonicalize_filename(path, settings_folder()) : g_strdup(path);
    return g_strdup_printf("--%s=%.*s%s", keys[index].key, (int)(path - value), value, moved);
}

/* As a command line, which starts with a program's name. Null if the value is bad. */
static GStrv arguments_for(GKeyFile *settings, size_t index, GError **error)
{
    g_autofree char *value = g_strstrip(g_key_file_get_value(settings, GROUP, keys[index].key, NULL)),
                    *option = g_strconcat("--", keys[index].key, NULL);
    g_auto(GStrv) items = g_strsplit(value, ";", keys[index].kind < SETTING_LIST ? 1 : -1);
    if (!*value || (keys[index].kind == SETTING_SWITCH && !IS_ONE_OF(value, "true", "false"))) {
        fail(error, *value ? "%s is neither true nor false" : "it has no value%s", value);
        return NULL;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "footpath");
    for (char **item = items; *item; item++) {
        g_autofree char *argument = as_argument(index, g_strstrip(*item));
        if (keys[index].kind == SETTING_SWITCH ? g_str_equal(*item, "true") : **item)
            g_strv_builder_add(builder, keys[index].kind == SETTING_SWITCH ? option : argument);
    }
    return g_strv_builder_end(builder);
}

static bool apply_key(GKeyFile *settings, size_t index, const GOptionEntry *options, char *const *given, GError **error)
{
    const char *key = keys[index].key;
    const GOptionEntry *option = option_named(options, key);
    g_auto(GStrv) arguments = arguments_for(settings, index, error);
    /* Thresholds replace each other kind by kind. */
    if (!arguments || !option || (is_given(given, key) && !g_str_has_prefix(key, "fail-under")) ||
        (g_str_equal(key, "include") && is_given(given, "file")))
        return arguments;
    is_used[index] = arguments[1];
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, (const GOptionEntry[]){*option, {0}}, NULL);
    return g_option_context_parse_strv(context, &arguments, error);
}

static bool fail_unknown(const char *key, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        g_ptr_array_add(names, (void *)keys[i].key);
    g_autofree char *suggestion = suggestion_for(key, names);
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    return fail(error, "there is no such key\n%s%s", suggestion ? "" : "The keys are ", suggestion ? suggestion : list);
}

static bool apply_group(GKeyFile *settings, const char *group, const GOptionEntry *options, char *const *given,
                        GError **error)
{
    g_auto(GStrv) found = g_key_file_get_keys(settings, group, NULL, NULL);
    for (char **key = found; *key; key++) {
        if (index_of(*key) == G_N_ELEMENTS(keys))
            fail_unknown(*key, error);
        else if (!g_str_equal(group, GROUP))
            fail(error, "it is under [%s], but the only group is [" GROUP "]", group);
        else if (g_strv_contains((const char *const *)key + 1, *key))
            fail(error, "it is given twice\nPut all its values on one line, with semicolons between.");
        else if (apply_key(settings, index_of(*key), options, given, error))
            continue;
        g_prefix_error(error, "%s: ", *key);
        return false;
    }
    return true;
}

/* The group's heading may be left out. */
static bool apply_text(const char *text, const GOptionEntry *options, char *const *given, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    text += g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    g_autofree char *whole = g_strconcat("[" GROUP "]\n", text, NULL);
    g_autoptr(GKeyFile) settings = g_key_file_new();
    if (!g_key_file_load_from_data(settings, whole, strlen(whole), G_KEY_FILE_KEEP_TRANSLATIONS, error))
        return false;
    g_auto(GStrv) groups = g_key_file_get_groups(settings, NULL);
    for (char **group = groups; *group; group++)
        if (!apply_group(settings, *group, options, given, error))
            return false;
    return true;
}

bool settings_apply(const GOptionEntry *options, char *const *arguments, GError **error)
{
    file = file || is_ignored ? file : find_file();
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!file || is_ignored)
        return true;
    if (!g_file_get_contents(file, &text, &size, error))
        return false;
    if (strlen(text) == size ? apply_text(text, options, arguments, error)
                             : fail(error, "it has zero bytes, as UTF-16 has\nSave it as UTF-8."))
        return true;
    g_prefix_error(error, "%s: ", file_for_display(file));
    return false;
}

bool settings_gave(const char *name)
{
    return index_of(name) < G_N_ELEMENTS(keys) && is_used[index_of(name)];
}

char *settings_summary(void)
{
    g_autoptr(GString) names = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (is_used[i])
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", keys[i].key);
    return names->len ? g_strdup_printf("%s sets %s; --no-config ignores it", file_for_display(file), names->str)
                      : NULL;
}
