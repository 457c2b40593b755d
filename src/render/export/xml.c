#include "render/export/xml.h"

#include <glib.h>

/* XML has no way to write most control characters, U+FFFE and U+FFFF, or bytes that are not UTF-8. */
char *as_xml(const char *text)
{
    g_autoptr(GString) valid = g_string_new("");
    g_autofree char *decoded = g_utf8_make_valid(text, -1);
    for (const char *at = decoded; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(valid, g_ascii_iscntrl(*at) || (character | 1) == 0xffff ? '?' : character);
    }
    return g_markup_escape_text(valid->str, -1);
}
