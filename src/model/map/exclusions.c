#include "model/map/exclusions.h"

#include <stdbool.h>

static const char stem[] = "COV";

char *exclusion_name(ExcludedKind kind, ExcludedExtent extent)
{
    static const char *const kinds[EXCLUDED_KIND_COUNT] = {"", "BR_", "EXCEPTION_BR_"};
    static const char *const extents[EXCLUDED_EXTENT_COUNT] = {"LINE", "START", "STOP", "FUNCTION"};
    return g_strconcat("EXCL_", kinds[kind], extents[extent], NULL);
}

static bool is_word_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

static bool read_marker(const char *word, Exclusion *exclusion)
{
    if (!g_str_has_prefix(word, "LCOV_") && !g_str_has_prefix(word, "GCOVR_") && !g_str_has_prefix(word, "GCOV_"))
        return false;
    /* lcov 2's word for lines that cannot run. */
    g_autofree char *same = g_str_has_prefix(word, "LCOV_UNREACHABLE_")
                                ? g_strconcat("LCOV_EXCL_", word + strlen("LCOV_UNREACHABLE_"), NULL)
                                : NULL;
    word = same ? same : word;
    for (exclusion->kind = 0; exclusion->kind < EXCLUDED_KIND_COUNT; exclusion->kind++) {
        for (exclusion->extent = 0; exclusion->extent < EXCLUDED_EXTENT_COUNT; exclusion->extent++) {
            g_autofree char *name = exclusion_name(exclusion->kind, exclusion->extent);
            if (g_str_equal(strchr(word, '_') + 1, name))
                return true;
        }
    }
    return false;
}

void exclusions_find(GArray *exclusions, const char *file, const char *text, size_t size)
{
    const char *end = text + size, *counted = text;
    Exclusion exclusion = {.file = file, .line = 1};
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), stem, strlen(stem)));) {
        for (; counted < at; counted++)
            exclusion.line += *counted == '\n' || (*counted == '\r' && counted[1] != '\n');
        const char *start = at;
        while (start > text && is_word_letter(start[-1]))
            start--;
        while (at < end && is_word_letter(*at))
            at++;
        g_autofree char *word = g_strndup(start, (gsize)(at - start));
        if (read_marker(word, &exclusion))
            g_array_append_val(exclusions, exclusion);
    }
}
