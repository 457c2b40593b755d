#include "cli/wrapper/response_files.h"

#include <stdio.h>
#include <sys/mman.h>

static char *next_word(const char **text)
{
    const char *at = *text;
    while (g_ascii_isspace(*at))
        at++;
    if (!*at)
        return NULL;
    GString *word = g_string_new("");
    for (char quote = 0; *at && (quote || !g_ascii_isspace(*at)); at++) {
        if (*at == '\\' && at[1])
            g_string_append_c(word, *++at);
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? '\0' : *at);
        else
            g_string_append_c(word, *at);
    }
    *text = at;
    return g_string_free(word, false);
}

/* What cannot be expanded, such as a file that is among those `open`, is left for clang to complain of. */
static bool expand(GPtrArray *arguments, const char *argument, GPtrArray *open)
{
    g_autofree char *contents = NULL;
    if (*argument != '@' || g_ptr_array_find_with_equal_func(open, argument, g_str_equal, NULL) ||
        !g_file_get_contents(argument + 1, &contents, NULL, NULL)) {
        g_ptr_array_add(arguments, g_strdup(argument));
        return false;
    }
    g_ptr_array_add(open, (void *)argument);
    const char *text = contents + (g_str_has_prefix(contents, "\xef\xbb\xbf") ? 3 : 0);
    for (char *word = NULL; (word = next_word(&text)); g_free(word))
        expand(arguments, word, open);
    g_ptr_array_remove_index(open, open->len - 1);
    return true;
}

bool response_expand(GPtrArray *arguments, const char *argument)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    return expand(arguments, argument, open);
}

char *response_create(char *const *arguments, guint count)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < count; i++) {
        g_string_append_c(text, '"');
        for (const char *at = arguments[i]; *at; at++) {
            if (*at == '"' || *at == '\\')
                g_string_append_c(text, '\\');
            g_string_append_c(text, *at);
        }
        g_string_append(text, "\"\n");
    }
    const int descriptor = memfd_create("arguments", 0);
    dprintf(descriptor, "%s", text->str);
    return g_strdup_printf("@/proc/self/fd/%d", descriptor);
}
