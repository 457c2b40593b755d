#include "cli/wrapper/response_files.h"

#include <stdio.h>
#include <sys/mman.h>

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
