#include "model/cxx_names.h"

#include <glib.h>
#include <stdbool.h>

char *name_abridged(const char *name)
{
    if (!strpbrk(name, ":["))
        return g_strdup(name);
    static GRegex *noise;
    if (!noise)
        noise = g_regex_new(
            "\\(anonymous namespace\\)::|(?<=std::)__(?:cxx11|1)::|\\[abi:\\w+\\]|"
            ", ?std::(?:__1::)?(?:allocator|char_traits|default_delete|less|hash|equal_to)(<(?:[^<>]++|(?1))*>)",
            G_REGEX_RAW, 0, NULL);
    g_autofree char *quiet = g_regex_replace_literal(noise, name, -1, 0, "", 0, NULL);
    GString *text = g_string_new(quiet ? quiet : name);
    g_string_replace(text, "std::basic_string<char>", "std::string", 0);
    return g_string_free(text, false);
}

char *name_without_template_arguments(const char *name)
{
    GString *result = g_string_new("");
    for (int depth = 0; *name; name++) {
        if (!depth && g_str_has_prefix(name, "operator<"))
            return g_string_free(g_string_append(result, name), false);
        depth += *name == '<';
        if (!depth)
            g_string_append_c(result, *name);
        depth -= depth && *name == '>';
    }
    return g_string_free(result, false);
}
