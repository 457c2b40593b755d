#include "cli/values.h"

#include "render/words.h"

bool size_option(const char *option, const char *text, unsigned least, unsigned most, unsigned *number, GError **error)
{
    guint64 value = *number;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL)) {
        g_autofree char *highest = grouped(most);
        return fail(error, "%s %s: give a whole number from %u to %s", option, text, least, highest);
    }
    *number = (unsigned)value;
    return true;
}

bool choice_option(const char *option, const char *text, const char *const *names, unsigned count, unsigned *index,
                   GError **error)
{
    if (!text || choose_name(text, names, count, index, error))
        return true;
    g_prefix_error(error, "%s %s: ", option, text);
    return false;
}
