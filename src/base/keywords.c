#include "base/keywords.h"

bool choose_name(const char *word, const char *const *names, unsigned count, unsigned *index, GError **error)
{
    g_autoptr(GString) all = g_string_new("");
    for (*index = 0; *index < count; ++*index) {
        if (g_str_equal(word, names[*index]))
            return true;
        g_string_append_printf(all, "%s%s", !*index ? "" : *index + 1 < count ? ", " : " or ", names[*index]);
    }
    return fail(error, "choose %s", all->str);
}
