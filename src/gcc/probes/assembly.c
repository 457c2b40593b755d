#include "gcc/probes/assembly.h"

#include <glib.h>

const Target *gcc_target;

static char *replaced(char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *old = text;
    return g_regex_replace(regex, old, -1, 0, replacement, 0, NULL);
}

/* GCC keeps data below the stack pointer in a function that seems to make no calls. */
static Assembly translate(Assembly piece)
{
    g_autofree char *improved = target_improve(gcc_target, piece.code, gcc_target_features());
    GString *code = g_string_new(improved);
    const bool has_thread = strstr(piece.code, "THREAD");
    g_string_replace(g_string_prepend(code, has_thread ? gcc_target->load_thread : ""), "THREAD",
                     gcc_target->thread_register, 0);
    g_string_replace(code, "BEGIN_CALL", gcc_target->begin_call, 0);
    g_string_replace(code, "END_CALL", gcc_target->end_call, 0);
    g_string_replace(code, "%", "%%", 0);
    g_string_replace(code, "${:uid}", "%=", 0);
    char *text = g_string_free(g_string_prepend(code, OWN_ASSEMBLY), false);
    text = replaced(replaced(replaced(text, "\\$\\{(\\d):(\\w)\\}", "%\\2\\1"), "(?<!\\$)\\$(\\d)", "%\\1"), "\\$\\$",
                    "$");
    char *constraints = g_strconcat(piece.constraints, has_thread ? "," : NULL, gcc_target->thread_clobber, NULL);
    return (Assembly){text, replaced(replaced(constraints, "~\\{flags\\}", "~cc"), "[{}*]", "")};
}

static const Assembly *translation_of(Assembly piece)
{
    static GHashTable *by_features;
    by_features = by_features ? by_features : g_hash_table_new(NULL, NULL);
    GHashTable *known = g_hash_table_lookup(by_features, gcc_target_features());
    if (!known)
        g_hash_table_insert(by_features, (void *)gcc_target_features(), known = g_hash_table_new(NULL, NULL));
    if (!g_hash_table_contains(known, piece.code)) {
        const Assembly translated = translate(piece);
        g_hash_table_insert(known, (void *)piece.code, g_memdup2(&translated, sizeof translated));
    }
    return g_hash_table_lookup(known, piece.code);
}

GccValue assemble(Assembly piece, const GccValue *inputs, unsigned count)
{
    const Assembly *own = translation_of(piece);
    return gcc_assemble(own->code, own->constraints, inputs, count);
}

bool is_assembly(GccStatement statement, Assembly piece)
{
    return g_str_equal(gcc_text_of(statement), translation_of(piece)->code);
}
