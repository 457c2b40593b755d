#include "base/cxx_names.h"

#include "base/demangle.h"
#include "base/intern.h"

#include <glib.h>
#include <stdbool.h>

/* Only template arguments are dropped, which are those that a > follows. */
#define NOISE                                                                                                          \
    "\\(anonymous namespace\\)::|(?<=std::)__(?:cxx11|1)::|\\[abi:\\w+\\]|"                                            \
    "(?:, ?std::(?:__1::)?(?:allocator|char_traits|default_delete|less|hash|equal_to)(<(?:[^<>]++|(?1))*>))+ ?(?=>)"

const char *symbol_name(const char *symbol, bool with_parameters)
{
    const char *suffix = g_str_has_prefix(symbol, "_Z") ? strchrnul(symbol, '.') : strchr(symbol, '\0');
    g_autofree char *plain = g_strndup(symbol, (gsize)(suffix - symbol)), *name = demangle(plain, with_parameters);
    /* These tags are in the symbol, but not in the source. */
    for (char *tag = NULL; (tag = strstr(name, "[abi:")) && strchr(tag, ']');)
        memmove(tag, strchr(tag, ']') + 1, strlen(strchr(tag, ']')));
    g_autofree char *copy = *suffix && with_parameters ? g_strdup_printf("%s (%s)", name, suffix) : NULL;
    return intern(copy ? copy : name);
}

static const char *abridge(const char *name)
{
    static GRegex *noise;
    noise = noise ? noise : g_regex_new(NOISE, G_REGEX_RAW, 0, NULL);
    g_autofree char *quiet = g_regex_replace_literal(noise, name, -1, 0, "", 0, NULL);
    g_autoptr(GString) text = g_string_new(quiet ? quiet : name);
    g_string_replace(text, "std::basic_string<char>", "std::string", 0);
    return intern(text->str);
}

const char *name_abridged(const char *name)
{
    static GMutex mutex;
    static GHashTable *known;
    if (!strpbrk(name, ":["))
        return name;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
    known = known ? known : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(known, name))
        g_hash_table_insert(known, (void *)intern(name), (void *)abridge(name));
    return g_hash_table_lookup(known, name);
}

/* Of `operator<<<int>`, which can only be told from its end. */
static gssize length_of_operator(const char *name)
{
    const size_t shortest = strlen("operator<");
    int depth = 0;
    for (size_t at = g_str_has_suffix(name, ">") && !g_str_has_suffix(name, "<=>") ? strlen(name) : 0;
         at-- > shortest;) {
        depth += (name[at] == '>') - (name[at] == '<');
        if (!depth)
            return (gssize)at;
    }
    return -1;
}

char *name_without_template_arguments(const char *name)
{
    GString *result = g_string_new("");
    for (int depth = 0; *name; name++) {
        if (!depth && g_str_has_prefix(name, "operator<"))
            return g_string_free(g_string_append_len(result, name, length_of_operator(name)), false);
        depth += *name == '<';
        if (!depth)
            g_string_append_c(result, *name);
        depth -= depth && *name == '>';
    }
    return g_string_free(result, false);
}
